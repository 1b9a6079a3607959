// The members of UnityEngine with which the loader tells the ground at a point and streams a level.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public struct Ray
    {
        public Vector3 origin, direction;
        public Ray(Vector3 origin, Vector3 direction) { this.origin = origin; this.direction = direction; }
    }

    public struct RaycastHit
    {
        public Vector3 point { get; set; }
        public Vector3 normal { get; set; }
        public float distance { get; set; }
    }

    public sealed partial class GameObject
    {
        public bool activeSelf { get; private set; } = true;
        public void SetActive(bool value) => activeSelf = value;
    }

    public partial class Transform
    {
        public Vector3 TransformPoint(Vector3 point) => localToWorldMatrix.MultiplyPoint3x4(point);
    }

    public class Collider : Component
    {
        // Only a mesh is hit, and only from its front, which is clockwise.
        public bool Raycast(Ray ray, out RaycastHit hitInfo, float maxDistance)
        {
            hitInfo = new RaycastHit { distance = maxDistance };
            Mesh mesh = (this as MeshCollider)?.sharedMesh;
            Vector3[] placed = mesh?.vertices.Select(vertex => transform.TransformPoint(vertex) - ray.origin).ToArray();
            for (int first = 0; mesh != null && first < mesh.triangles.Length; first += 3)
            {
                Vector3[] at = Enumerable.Range(first, 3).Select(n => placed[mesh.triangles[n]]).ToArray();
                Vector3 normal = Vector3.Cross(at[1] - at[0], at[2] - at[0]).normalized;
                float distance = Vector3.Dot(at[0], normal) / Vector3.Dot(ray.direction, normal);
                bool inside = Enumerable.Range(0, 3).All(n => Vector3.Dot(Vector3.Cross(at[n], at[(n + 1) % 3]), ray.direction) <= 1e-5);
                if (inside && distance >= 0 && distance < hitInfo.distance)
                    hitInfo = new RaycastHit { point = ray.origin - ray.direction * -distance, normal = normal, distance = distance };
            }
            return hitInfo.distance < maxDistance;
        }
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T>(T value);

    public class UnityEvent<T>
    {
        public readonly List<T> Calls = new List<T>();
        readonly List<UnityAction<T>> listeners = new List<UnityAction<T>>();
        public void AddListener(UnityAction<T> call) => listeners.Add(call);
        public void Invoke(T value) { Calls.Add(value); listeners.ForEach(call => call(value)); }
    }
}
