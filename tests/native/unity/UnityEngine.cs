// The members of UnityEngine that the loader uses, with the signatures of 2022.3, and just enough behaviour to record
// what it builds. A texture refuses what Unity's would: short data, or a change once it is no longer readable.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;

namespace UnityEngine
{
    public class Object
    {
        public string name { get; set; }
        public HideFlags hideFlags { get; set; }
        public bool Destroyed, LostItsCopy, Unwrapped;
        public static void Destroy(Object obj) { if (obj != null) obj.Destroyed = true; }
        // Only the root is new, and it shares the original's components.
        public static GameObject Instantiate(GameObject original)
        {
            var copy = new GameObject(original.name + "(Clone)");
            copy.Components.AddRange(original.Components);
            return copy;
        }
        public static void DestroyImmediate(Object obj) => Destroy(obj);
    }

    public enum HideFlags { None = 0, DontSave = 52 }
    public sealed class ExecuteAlways : Attribute { }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
    }

    public partial struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public Vector3 normalized => this * (1 / (float)Math.Sqrt(Dot(this, this)));
        public static Vector3 operator -(Vector3 a, Vector3 b) => new Vector3(a.x - b.x, a.y - b.y, a.z - b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static float Dot(Vector3 lhs, Vector3 rhs) => lhs.x * rhs.x + lhs.y * rhs.y + lhs.z * rhs.z;
        public static Vector3 Cross(Vector3 lhs, Vector3 rhs) => new Vector3(
            lhs.y * rhs.z - lhs.z * rhs.y, lhs.z * rhs.x - lhs.x * rhs.z, lhs.x * rhs.y - lhs.y * rhs.x);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a) { this.r = r; this.g = g; this.b = b; this.a = a; }
        public static Color white => new Color(1, 1, 1, 1);
        public Color gamma => this;
    }

    public partial struct Quaternion
    {
        public Vector3 Right, Up, Forward;
        public static Quaternion LookRotation(Vector3 forward) => LookRotation(forward, new Vector3(0, 1, 0));
        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards) =>
            new Quaternion { Right = Vector3.Cross(upwards, forward), Up = upwards, Forward = forward };
    }

    public struct Bounds
    {
        public Vector3 min { get; set; }
        public Vector3 size { get; set; }
    }

    public partial struct Mathf
    {
        public static int Clamp(int value, int min, int max) => Math.Min(Math.Max(value, min), max);
        public static int NextPowerOfTwo(int value) => 1 << (int)Math.Ceiling(Math.Log(value, 2) - 1e-9);
        public static float Lerp(float a, float b, float t) => a + (b - a) * t;
    }

    public sealed partial class GameObject : Object
    {
        public readonly List<Component> Components = new List<Component>();
        public Transform transform { get; }
        public GameObject(string name) { this.name = name; transform = AddComponent<Transform>(); }
        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            component.gameObject = this;
            Components.Add(component);
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.Components.OfType<T>().FirstOrDefault();
    }

    public sealed class Light : Component
    {
        public Color color { get; set; }
        public float intensity { get; set; }
    }

    public sealed class RenderSettings
    {
        public static Light sun { get; set; } = new GameObject("Sun").AddComponent<Light>();
        public static Rendering.AmbientMode ambientMode { get; set; }
        public static Color ambientLight { get; set; }
    }

    public class MonoBehaviour : Component { }

    public partial class Transform : Component
    {
        public readonly List<Transform> Children = new List<Transform>();
        public Vector3 localPosition { get; set; }
        public Vector3 localScale { get; set; } = new Vector3(1, 1, 1);
        public Quaternion localRotation { get; set; } = Quaternion.LookRotation(new Vector3(0, 0, 1), new Vector3(0, 1, 0));
        public Quaternion rotation { get; set; }
        public Vector3 TransformDirection(Vector3 direction) => direction;
        public void SetParent(Transform parent, bool worldPositionStays) => (Parent = parent).Children.Add(this);
        public Vector3 InverseTransformPoint(Vector3 position)
        {
            Vector3 at = position - localPosition;
            return new Vector3(Vector3.Dot(at, localRotation.Right) / localScale.x,
                Vector3.Dot(at, localRotation.Up), Vector3.Dot(at, localRotation.Forward));
        }
    }

    public sealed class Mesh : Object
    {
        public readonly Dictionary<int, Vector4[]> Channels = new Dictionary<int, Vector4[]>();
        public Vector3[] vertices { get; set; }
        public Vector3[] normals { get; set; }
        public Vector2[] uv2 { get; set; }
        public Color[] colors { get; set; }
        public int[] triangles { get; set; }
        public void SetUVs(int channel, Vector4[] uvs) => Channels[channel] = uvs;
        public Bounds bounds
        {
            get
            {
                var low = new Vector3(vertices.Min(v => v.x), vertices.Min(v => v.y), vertices.Min(v => v.z));
                var high = new Vector3(vertices.Max(v => v.x), vertices.Max(v => v.y), vertices.Max(v => v.z));
                return new Bounds { min = low, size = high - low };
            }
        }
    }

    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; set; } }
    public class MeshCollider : Collider { public Mesh sharedMesh { get; set; } }
    public class MeshRenderer : Renderer { }
    public class Renderer : Component
    {
        public MaterialPropertyBlock Block;
        public Material sharedMaterial { get; set; }
        public void SetPropertyBlock(MaterialPropertyBlock properties) => Block = properties;
    }

    public struct LOD
    {
        public float screenRelativeTransitionHeight;
        public LOD(float screenRelativeTransitionHeight, Renderer[] renderers)
        {
            this.screenRelativeTransitionHeight = screenRelativeTransitionHeight;
        }
    }

    public class LODGroup : Component
    {
        public LOD[] Levels;
        public void SetLODs(LOD[] lods) => Levels = lods;
        public void RecalculateBounds() { }
    }

    public sealed class TerrainData : Object
    {
        public float[,] Heights;
        public int heightmapResolution { get; set; }
        public Vector3 size { get; set; }
        public void SetHeights(int xBase, int yBase, float[,] heights) => Heights = heights;
    }

    public class TerrainCollider : Collider { public TerrainData terrainData { get; set; } }
    public sealed class Terrain : Component
    {
        public TerrainData terrainData { get; set; }
        public Material materialTemplate { get; set; }
        public bool drawInstanced { get; set; }
        public bool allowAutoConnect { get; set; }
        public float basemapDistance { get; set; }
        public void SetSplatMaterialPropertyBlock(MaterialPropertyBlock properties) { }
    }

    public sealed class Shader : Object { public string Source; }

    public sealed partial class MaterialPropertyBlock
    {
        public readonly Dictionary<string, Texture> Textures = new Dictionary<string, Texture>();
        public bool isEmpty => Textures.Count == 0;
        public void SetTexture(string name, Texture value) => Textures[name] = value;
    }

    public partial class Material : Object
    {
        public readonly Dictionary<string, object> Values = new Dictionary<string, object>();
        public Shader shader { get; set; }
        public Material(Shader shader) { this.shader = shader; }
        public Material(Material source) { shader = source.shader; Values = new Dictionary<string, object>(source.Values); }
        public bool HasProperty(string name) => shader.Source.Contains(" " + name + "(\"");
        public void SetVector(string name, Vector4 value) { if (HasProperty(name)) Values[name] = value; }
        public void SetTexture(string name, Texture value) { if (HasProperty(name)) Values[name] = value; }
    }

    public enum FilterMode { Point, Bilinear, Trilinear }
    public enum TextureWrapMode { Repeat, Clamp, Mirror }
    public enum TextureFormat
    {
        RGBA32 = 4, BC7 = 25, ETC2_RGB = 45, ETC2_RGBA8 = 47, ASTC_4x4 = 48, ASTC_5x5 = 49, ASTC_6x6 = 50,
        ASTC_8x8 = 51, ASTC_10x10 = 52, ASTC_12x12 = 53, RG16 = 62, R8 = 63,
    }

    public class Texture : Object
    {
        public static readonly List<int> ArrayUploadFrames = new List<int>();
        // By layer and level, in main memory and on the GPU.
        public byte[,][] Pending, Uploaded;
        public int Width, Height, Layers;
        public TextureFormat Format;
        public bool Linear, Readable = true;
        public FilterMode filterMode { get; set; }
        public TextureWrapMode wrapMode { get; set; }
        public int anisoLevel { get; set; } = 1;

        protected Texture(int width, int height, int layers, TextureFormat format, int levels, bool linear)
        {
            Width = width; Height = height; Layers = layers; Format = format; Linear = linear;
            Pending = new byte[Math.Max(1, layers), levels][];
        }

        protected void Store(Array data, int level, int layer, int start)
        {
            if (!Readable) throw new InvalidOperationException("the texture is not readable");
            int number = (int)Format, side = number >= 48 && number <= 53 ? new[] { 4, 5, 6, 8, 10, 12 }[number - 48] : 4;
            Func<int, int> blocks = size => Math.Max(number == 33 ? 2 : 1, (Math.Max(1, size >> level) + side - 1) / side);
            int texels = Math.Max(1, Width >> level) * Math.Max(1, Height >> level);
            int length = number == 63 ? texels : number == 62 ? 2 * texels : number == 4 ? 4 * texels
                : blocks(Width) * blocks(Height) * (number == 33 || number == 45 ? 8 : 16);
            Array.Copy(data, start, Pending[layer, level] = new byte[length], 0, length);
        }

        protected void Upload(bool updateMipmaps, bool makeNoLongerReadable)
        {
            if (!Readable || updateMipmaps) throw new InvalidOperationException("not readable, or its mips would be lost");
            if (Layers > 0 && Application.isPlaying) ArrayUploadFrames.Add(Time.frameCount);
            Uploaded = (byte[,][])Pending.Clone();
            Readable = !makeNoLongerReadable;
        }
    }

    public sealed class Texture2D : Texture
    {
        public bool ignoreMipmapLimit { get; set; }
        public Texture2D(int width, int height, TextureFormat textureFormat, int mipCount, bool linear, bool createUninitialized)
            : base(width, height, 0, textureFormat, mipCount, linear) { }
        public void SetPixelData<T>(T[] data, int mipLevel, int sourceDataStartIndex = 0) =>
            Store(data, mipLevel, 0, sourceDataStartIndex);
        public void Apply(bool updateMipmaps, bool makeNoLongerReadable) => Upload(updateMipmaps, makeNoLongerReadable);
    }

    public sealed class Texture2DArray : Texture
    {
        public Texture2DArray(
            int width, int height, int depth, TextureFormat textureFormat, int mipCount, bool linear, bool createUninitialized)
            : base(width, height, depth, textureFormat, mipCount, linear) { }
        public void SetPixelData<T>(T[] data, int mipLevel, int element, int sourceDataStartIndex = 0) =>
            Store(data, mipLevel, element, sourceDataStartIndex);
        public void Apply(bool updateMipmaps, bool makeNoLongerReadable) => Upload(updateMipmaps, makeNoLongerReadable);
    }

    public sealed class SystemInfo
    {
        public static bool Astc = true;
        public static bool SupportsTextureFormat(TextureFormat format) => Astc || !format.ToString().StartsWith("ASTC");
    }

    public class Application
    {
        public static bool isPlaying { get; set; }
        public static bool isEditor { get; set; } = true;
        public static string streamingAssetsPath => Path.GetFullPath("Built Game");
        public static bool IsPlaying(Object obj) => isPlaying;
    }

    public partial class Time { public static int frameCount { get; set; } }

    public class Debug
    {
        public static readonly List<string> Errors = new List<string>(), Warnings = new List<string>();
        public static void Log(object message) => Console.WriteLine(message);
        public static void LogError(object message, Object context) => Errors.Add(message.ToString());
    }

    public static class JsonUtility
    {
        public static T FromJson<T>(string json) =>
            (T)new DataContractJsonSerializer(typeof(T)).ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(json)));
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent
    {
        public int Calls;
        public void Invoke() => Calls++;
    }
}

namespace UnityEngine.Networking
{
    public class DownloadHandler { public byte[] data { get; set; } }

    public class UnityWebRequest : IDisposable
    {
        public enum Result { InProgress, Success, ConnectionError }
        public static readonly List<string> Requested = new List<string>();
        string path;
        int sentAt;
        public static UnityWebRequest Get(string uri) => new UnityWebRequest { path = new Uri(uri).LocalPath };
        public object SendWebRequest() { sentAt = Time.frameCount; Requested.Add(Path.GetFileName(path)); return null; }
        public bool isDone => Time.frameCount > sentAt;
        public Result result => File.Exists(path) ? Result.Success : Result.ConnectionError;
        public string error => "not found";
        public DownloadHandler downloadHandler => new DownloadHandler { data = File.ReadAllBytes(path) };
        public void Dispose() { }
    }
}

namespace UnityEngine.Rendering
{
    public enum AmbientMode { Skybox = 0, Flat = 3 }
}
