// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System.Collections.Generic;
    using System.Linq;
    using UnityEngine;

    /// <summary>The colliders of one terrain's instances of one kind, with an object for each cell within reach.</summary>
    public sealed class PlantColliders
    {
        readonly PlantGrid grid;
        readonly Transform parent;
        readonly Dictionary<int, GameObject> built = new Dictionary<int, GameObject>();
        Vector3 lastCentre;
        float lastReach = -1;

        public PlantColliders(PlantGrid grid, Transform parent)
        {
            this.grid = grid;
            this.parent = parent;
        }

        /// <summary>`centre` is in the parent's space.</summary>
        public void Follow(Vector3 centre, float reach)
        {
            // A quarter more is built, so this need run only now and then.
            if (reach == lastReach && (centre - lastCentre).magnitude <= reach / 4)
                return;
            lastCentre = centre;
            lastReach = reach;
            var cells = new List<PlantGrid.Cell>();
            grid.FindNear(PlantGrid.FlipZ.MultiplyVector(centre), 1.25f * reach + grid.kind.radius, cells);
            foreach (int number in built.Keys.Except(cells.Select(cell => cell.number)).ToArray())
            {
                Object.Destroy(built[number]);
                built.Remove(number);
            }
            foreach (PlantGrid.Cell cell in cells.Where(each => !built.ContainsKey(each.number)))
                built[cell.number] = Build(cell);
        }

        public void Clear()
        {
            foreach (GameObject cell in built.Values)
                Object.Destroy(cell);
            built.Clear();
        }

        GameObject Build(PlantGrid.Cell cell)
        {
            GameObject holder = Child(parent, $"Colliders {grid.kind.id} {cell.number}");
            int number = 0;
            foreach (PlantGrid.Instance instance in grid.Unpack(cell))
            {
                GameObject node = Child(holder.transform, $"{grid.kind.name} {number++}");
                Matrix4x4 matrix = instance.matrix;
                Vector3 right = matrix.MultiplyVector(new Vector3(1, 0, 0));
                Vector3 up = matrix.MultiplyVector(new Vector3(0, 1, 0));
                Vector3 forward = matrix.MultiplyVector(new Vector3(0, 0, 1));
                node.transform.localPosition = matrix.MultiplyPoint3x4(new Vector3(0, 0, 0));
                node.transform.localRotation = Quaternion.LookRotation(forward.normalized, up.normalized);
                node.transform.localScale = new Vector3(right.magnitude, up.magnitude, forward.magnitude);
#if TS_PHYSICS_MODULE
                foreach (int chunk in grid.kind.collider)
                    node.AddComponent<MeshCollider>().sharedMesh = grid.meshes[chunk];
#endif
            }
            return holder;
        }

        static GameObject Child(Transform parent, string name)
        {
            var child = new GameObject(name) { layer = parent.gameObject.layer };
            child.transform.SetParent(parent, false);
            return child;
        }
    }
}
