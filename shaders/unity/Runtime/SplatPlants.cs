// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System.Collections.Generic;
    using UnityEngine;
    using UnityEngine.Rendering;

    /// <summary>A terrain's plants and props. Those of a level's terrains are drawn together.</summary>
    [ExecuteAlways]
    [DisallowMultipleComponent]
    public sealed class SplatPlants : MonoBehaviour
    {
        /// <summary>The share of the plants that is drawn, from 0 to 1.</summary>
        public static float Density = 1;
        /// <summary>Multiplies the distances at which plants lose detail, thin and vanish.</summary>
        public static float DistanceScale = 1;
        /// <summary>Multiplies the sway.</summary>
        public static float Wind = 1;
        /// <summary>Whether plants cast real-time shadows. With null they do unless theirs are baked. Props always do.</summary>
        public static bool? CastShadows;
        /// <summary>In metres from the main camera. Props collide at any distance.</summary>
        public static float ColliderDistance = 50;

        /// <summary>How many were drawn for the last camera, shadows aside.</summary>
        public static int Triangles { get; private set; }
        public static int DrawCalls { get; private set; }

        static readonly List<PlantBatches> Kinds = new List<PlantBatches>();
        static readonly List<SplatPlants> Enabled = new List<SplatPlants>();

        // The importer sets these.
        [HideInInspector] public PlantGrid[] grids = new PlantGrid[0];
        [HideInInspector] public bool colliders;

        // For each grid, the kind that it has joined.
        readonly List<PlantBatches> joined = new List<PlantBatches>();
        readonly List<PlantColliders> solids = new List<PlantColliders>();

        void OnEnable()
        {
            if (Enabled.Count == 0)
                RenderPipelineManager.beginCameraRendering += Draw;
            Enabled.Add(this);
            foreach (PlantGrid grid in grids)
                if (colliders && !grid.kind.prop && grid.kind.collider.Length > 0 && Application.IsPlaying(gameObject))
                    solids.Add(new PlantColliders(grid, transform));
        }

        void OnDisable()
        {
            Leave();
            solids.ForEach(each => each.Clear());
            solids.Clear();
            Enabled.Remove(this);
            if (Enabled.Count == 0)
                RenderPipelineManager.beginCameraRendering -= Draw;
        }

        void Update()
        {
            if (solids.Count == 0 || Camera.main == null)
                return;
            Vector3 centre = transform.InverseTransformPoint(Camera.main.transform.position);
            foreach (PlantColliders each in solids)
                each.Follow(centre, ColliderDistance);
        }

        static void Draw(ScriptableRenderContext context, Camera camera)
        {
            if (camera.cameraType == CameraType.Preview)
                return;
            foreach (SplatPlants plants in Enabled)
                plants.Join();
            int triangles = 0;
            int drawCalls = 0;
            foreach (PlantBatches kind in Kinds)
                if ((camera.cullingMask >> kind.layer & 1) != 0)
                    kind.Draw(camera, ref triangles, ref drawCalls);
            Triangles = triangles;
            DrawCalls = drawCalls;
        }

        // A terrain that has moved joins anew, so only those that lie in one space share their draws.
        void Join()
        {
            Matrix4x4 placement = transform.localToWorldMatrix;
            int layer = gameObject.layer;
            if (joined.Count > 0 && joined[0].placement == placement && joined[0].layer == layer)
                return;
            Leave();
            foreach (PlantGrid grid in grids)
                joined.Add(Joined(grid, placement, layer));
        }

        static PlantBatches Joined(PlantGrid grid, Matrix4x4 placement, int layer)
        {
            PlantBatches kind = Kinds.Find(each =>
                each.grids[0].sharedName == grid.sharedName && each.placement == placement && each.layer == layer);
            if (kind == null)
                Kinds.Add(kind = new PlantBatches(placement, layer));
            kind.grids.Add(grid);
            kind.GridsChanged();
            return kind;
        }

        void Leave()
        {
            for (int number = 0; number < joined.Count; number++)
            {
                joined[number].grids.Remove(grids[number]);
                joined[number].GridsChanged();
            }
            Kinds.RemoveAll(kind => kind.grids.Count == 0);
            joined.Clear();
        }
    }
}
