// The members of UnityEngine that plants use beyond the ground's, with the signatures of 2022.3. Draws are recorded,
// and refused where Unity would refuse them.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public sealed class PreferBinarySerialization : Attribute { }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public partial struct Vector3
    {
        public float magnitude => (float)Math.Sqrt(Dot(this, this));
        public static Vector3 Min(Vector3 a, Vector3 b) => new Vector3(Math.Min(a.x, b.x), Math.Min(a.y, b.y), Math.Min(a.z, b.z));
        public static Vector3 Max(Vector3 a, Vector3 b) => Min(a * -1, b * -1) * -1;
    }

    public partial struct Quaternion
    {
        public Quaternion(float x, float y, float z, float w)
        {
            var axis = new Vector3(x, y, z);
            Func<Vector3, Vector3> turned = v => v - Vector3.Cross(axis, Vector3.Cross(v, axis) - v * w) * 2;
            Right = turned(new Vector3(1, 0, 0));
            Up = turned(new Vector3(0, 1, 0));
            Forward = turned(new Vector3(0, 0, 1));
        }
    }

    public partial struct Mathf
    {
        public static float GammaToLinearSpace(float value) =>
            value <= 0.04045f ? value / 12.92f : (float)Math.Pow((value + 0.055) / 1.055, 2.4);
    }

    // Only affine ones can be inverted.
    public struct Matrix4x4
    {
        float[] rows;

        public float this[int row, int column]
        {
            get { return rows[4 * row + column]; }
            set { rows = (float[])rows.Clone(); rows[4 * row + column] = value; }
        }

        public float[] Rows => rows;
        static Matrix4x4 Of(Func<int, int, float> value) =>
            new Matrix4x4 { rows = Enumerable.Range(0, 16).Select(n => value(n / 4, n % 4)).ToArray() };
        static Matrix4x4 Columns(params Vector3[] columns) =>
            Of((row, n) => new[] { columns[n].x, columns[n].y, columns[n].z, n / 3 }[row]);
        Vector3 Column(int n) => new Vector3(this[0, n], this[1, n], this[2, n]);

        public static Matrix4x4 identity => Scale(new Vector3(1, 1, 1));
        public static Matrix4x4 Scale(Vector3 vector) => TRS(new Vector3(), new Quaternion(0, 0, 0, 1), vector);
        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) => Columns(q.Right * s.x, q.Up * s.y, q.Forward * s.z, pos);
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) =>
            Of((row, column) => a[row, 0] * b[0, column] + a[row, 1] * b[1, column] + a[row, 2] * b[2, column] + a[row, 3] * b[3, column]);
        public static bool operator ==(Matrix4x4 a, Matrix4x4 b) => a.rows.SequenceEqual(b.rows);
        public static bool operator !=(Matrix4x4 a, Matrix4x4 b) => !(a == b);
        public override bool Equals(object other) => other is Matrix4x4 && this == (Matrix4x4)other;
        public override int GetHashCode() => rows[0].GetHashCode();
        public Vector3 MultiplyVector(Vector3 vector) => Column(0) * vector.x - Column(1) * -vector.y - Column(2) * -vector.z;
        public Vector3 MultiplyPoint3x4(Vector3 point) => MultiplyVector(point) - Column(3) * -1;

        public Matrix4x4 inverse
        {
            get
            {
                Vector3 x = Column(0), y = Column(1), z = Column(2);
                float perVolume = 1 / Vector3.Dot(x, Vector3.Cross(y, z));
                Matrix4x4 transposed = Columns(
                    Vector3.Cross(y, z) * perVolume, Vector3.Cross(z, x) * perVolume, Vector3.Cross(x, y) * perVolume, new Vector3());
                return Of((row, column) => transposed[column, row]) * TRS(Column(3) * -1, new Quaternion(0, 0, 0, 1), new Vector3(1, 1, 1));
            }
        }
    }

    public sealed partial class GameObject { public int layer { get; set; } }

    public partial class Transform
    {
        public Transform Parent;
        public Matrix4x4 localToWorldMatrix =>
            (Parent?.localToWorldMatrix ?? Matrix4x4.identity) * Matrix4x4.TRS(localPosition, localRotation, localScale);
        public Vector3 position => localToWorldMatrix.MultiplyPoint3x4(new Vector3());
        public Vector3 forward => localToWorldMatrix.MultiplyVector(new Vector3(0, 0, 1)).normalized;
    }

    public enum CameraType { Game = 1, SceneView = 2, Preview = 4 }

    public sealed class Camera : Component
    {
        public static Camera main { get; set; }
        public CameraType cameraType { get; set; } = CameraType.Game;
        public int cullingMask { get; set; } = -1;
        public bool orthographic { get; set; }
        public bool stereoEnabled { get; set; }
        public Matrix4x4 projectionMatrix { get; set; }
    }

    public partial class Time { public static double timeAsDouble { get; set; } }

    public partial class Material
    {
        public readonly List<string> Keywords = new List<string>();
        public bool enableInstancing { get; set; }
        public int renderQueue { get; set; }
        public void SetFloat(string name, float value) { if (HasProperty(name)) Values[name] = value; }
        public void EnableKeyword(string keyword) { if (shader.Source.Contains("_local " + keyword)) Keywords.Add(keyword); }
    }

    public sealed partial class MaterialPropertyBlock
    {
        public readonly Dictionary<string, object> Values = new Dictionary<string, object>();
        public void SetVector(string name, Vector4 value) => Values[name] = value;
        public void SetMatrix(string name, Matrix4x4 value) => Values[name] = value.Rows;
        public void SetVectorArray(string name, Vector4[] values) => Values[name] = values.Clone();
    }

    public struct RenderParams
    {
        public RenderParams(Material mat) : this() { material = mat; }
        public Material material { get; set; }
        public Camera camera { get; set; }
        public int layer { get; set; }
        public MaterialPropertyBlock matProps { get; set; }
        public bool receiveShadows { get; set; }
        public Rendering.ShadowCastingMode shadowCastingMode { get; set; }
    }

    public class Graphics
    {
        public static Action<RenderParams, Mesh, Matrix4x4[]> OnDraw;

        public static void RenderMeshInstanced<T>(
            RenderParams rparams, Mesh mesh, int submeshIndex, T[] instanceData, int instanceCount = -1, int startInstance = 0)
        {
            if (!rparams.material.enableInstancing || instanceCount < 1 || instanceCount > 511)
                throw new InvalidOperationException("the material is not instanced, or the count is out of range");
            OnDraw(rparams, mesh, instanceData.Skip(startInstance).Take(instanceCount).Cast<Matrix4x4>().ToArray());
        }
    }
}

namespace UnityEngine.Rendering
{
    public enum ShadowCastingMode { Off, On }
    public enum CullMode { Off, Front, Back }
    public enum BlendMode { Zero = 0, One = 1, SrcAlpha = 5, OneMinusSrcAlpha = 10 }
    public enum RenderQueue { Geometry = 2000, AlphaTest = 2450, Transparent = 3000 }
    public struct ScriptableRenderContext { }

    public static class RenderPipelineManager
    {
        public static event Action<ScriptableRenderContext, Camera> beginCameraRendering;
        public static void Render(Camera camera) => beginCameraRendering?.Invoke(new ScriptableRenderContext(), camera);
    }
}
