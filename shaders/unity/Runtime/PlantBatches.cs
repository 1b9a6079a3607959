// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;
    using System.Collections.Generic;
    using UnityEngine;
    using UnityEngine.Rendering;

    /// <summary>One kind of plant or prop, with its cells from every terrain of a level, gathered into draws.</summary>
    sealed class PlantBatches
    {
        // Unity's shaders hold no more instances than this on a phone with Vulkan.
        const int BatchSize = 250;
        // Cells are chosen again when the camera has moved this share of the distance from which they thin. Plants
        // vanish as much earlier, so none is ever missing from a stale choice.
        const float Step = 0.02f;
        // They are also chosen again when it has turned this far, in radians. The view counts as so much wider.
        const float Turn = 0.17f;
        // In metres. A prop does not shrink, so this is its step, and the shader's reach.
        const float PropStep = 1;
        const float Never = 1e9f;
        // In seconds. The shader's wind repeats after it.
        const double WindPeriod = 20 * Math.PI;

        sealed class Batch
        {
            public readonly Matrix4x4[] matrices = new Matrix4x4[BatchSize];
            public readonly Vector4[] grounds = new Vector4[BatchSize];
            public readonly Vector4[] feet = new Vector4[BatchSize];
            public int count, lod;
        }

        struct Chosen
        {
            public PlantGrid.Instance[] instances;
            public int count, lod;
            public float distance;
        }

        /// <summary>From the terrain to the world, and the layer of its object.</summary>
        public readonly Matrix4x4 placement;
        public readonly int layer;
        public readonly List<PlantGrid> grids = new List<PlantGrid>();

        // From the world to the file's axes.
        readonly Matrix4x4 toTerrain;
        readonly MaterialPropertyBlock block = new MaterialPropertyBlock();
        readonly List<PlantGrid.Cell> cells = new List<PlantGrid.Cell>();
        readonly List<Chosen> chosen = new List<Chosen>();
        readonly List<Batch> batches = new List<Batch>();
        // By grid and cell, with matrices that lead to the world. The two change places at each choice.
        Dictionary<long, PlantGrid.Instance[]> unpacked = new Dictionary<long, PlantGrid.Instance[]>();
        Dictionary<long, PlantGrid.Instance[]> stale = new Dictionary<long, PlantGrid.Instance[]>();
        int batchCount;
        Vector3 eye, forward;
        float spread, share, scale;

        public PlantBatches(Matrix4x4 placement, int layer)
        {
            this.placement = placement;
            this.layer = layer;
            toTerrain = PlantGrid.FlipZ * placement.inverse;
        }

        public void GridsChanged()
        {
            unpacked.Clear();
            scale = 0;
        }

        /// <summary>Draws for one camera, and adds what that took to the two counts.</summary>
        public void Draw(Camera camera, ref int triangles, ref int drawCalls)
        {
            PlantGrid first = grids[0];
            PlantKind kind = first.kind;
            bool isBaked = first.bakedSun.x != 0 || first.bakedSun.y != 0 || first.bakedSun.z != 0;
            bool casts = kind.shadow && (kind.prop || (SplatPlants.CastShadows ?? !isBaked));
            Vector3 now = toTerrain.MultiplyPoint3x4(camera.transform.position);
            // A plant behind the camera may throw its shadow into the picture.
            Follow(now, toTerrain.MultiplyVector(camera.transform.forward).normalized,
                casts ? (float)Math.PI : Spread(camera));

            float reach = scale * (1 - Step);
            block.SetMatrix("ts_to_terrain", toTerrain);
            block.SetVector("ts_baked_sun", first.bakedSun);
            block.SetVector("ts_eye", new Vector4(now.x, now.y, now.z, (float)(Time.timeAsDouble % WindPeriod)));
            block.SetVector("ts_reach", new Vector4(kind.prop ? Never : kind.distance * reach,
                (kind.distance - kind.thin_from) * reach / Math.Max(share, 1e-6f),
                kind.sway * SplatPlants.Wind, 1 / Math.Max(kind.height, 0.001f)));
            for (int number = 0; number < batchCount; number++)
            {
                Batch batch = batches[number];
                block.SetVectorArray("ts_ground", batch.grounds);
                block.SetVectorArray("ts_foot", batch.feet);
                foreach (int chunk in kind.lods[batch.lod].chunks)
                {
                    var parameters = new RenderParams(first.materials[chunk])
                    {
                        camera = camera,
                        layer = layer,
                        matProps = block,
                        receiveShadows = true,
                        shadowCastingMode = casts ? ShadowCastingMode.On : ShadowCastingMode.Off,
                    };
                    Graphics.RenderMeshInstanced(parameters, first.meshes[chunk], 0, batch.matrices, batch.count);
                    triangles += batch.count * first.triangles[chunk];
                    drawCalls++;
                }
            }
        }

        // The angle from the camera's axis to the corner of its picture.
        static float Spread(Camera camera)
        {
            if (camera.orthographic || camera.stereoEnabled)
                return (float)Math.PI;
            Matrix4x4 projection = camera.projectionMatrix;
            float across = (1 + Math.Abs(projection[0, 2])) / projection[0, 0];
            float up = (1 + Math.Abs(projection[1, 2])) / projection[1, 1];
            return (float)Math.Atan(Math.Sqrt(across * across + up * up));
        }

        static double Angle(Vector3 a, Vector3 b) => Math.Acos(Math.Min(Math.Max(Vector3.Dot(a, b), -1), 1));

        void Follow(Vector3 newEye, Vector3 newForward, float newSpread)
        {
            PlantKind kind = grids[0].kind;
            float newShare = kind.prop ? 1 : Math.Min(Math.Max(SplatPlants.Density, 0), 1);
            float newScale = kind.prop ? 1 : Math.Max(SplatPlants.DistanceScale, 1e-6f);
            float step = kind.prop ? PropStep : Step * kind.thin_from * newScale;
            if (newShare == share && newScale == scale && newSpread == spread
                && (newEye - eye).magnitude <= step && Angle(newForward, forward) <= Turn)
                return;
            eye = newEye;
            forward = newForward;
            spread = newSpread;
            share = newShare;
            scale = newScale;
            Dictionary<long, PlantGrid.Instance[]> emptied = stale;
            stale = unpacked;
            unpacked = emptied;
            chosen.Clear();
            for (int number = 0; number < grids.Count; number++)
                Choose(number, step);
            stale.Clear();
            // Near plants come first, so that they hide the others before those are shaded.
            chosen.Sort((a, b) => a.distance.CompareTo(b.distance));
            Fill();
        }

        void Choose(int gridNumber, float step)
        {
            PlantGrid grid = grids[gridNumber];
            PlantKind kind = grid.kind;
            cells.Clear();
            grid.FindNear(eye, kind.distance * scale, cells);
            foreach (PlantGrid.Cell cell in cells)
            {
                float distance = cell.distance / scale;
                float thinned = distance > kind.thin_from ? (kind.distance - distance) / (kind.distance - kind.thin_from) : 1;
                int count = (int)Math.Ceiling(cell.count * share * thinned - cell.offset);
                bool isDrawn = count > 0 && IsInView(cell, kind.radius + step);
                long key = (long)gridNumber << 32 | (uint)cell.number;
                if (!stale.TryGetValue(key, out PlantGrid.Instance[] instances) && isDrawn)
                {
                    instances = grid.Unpack(cell);
                    for (int number = 0; number < instances.Length; number++)
                        instances[number].matrix = placement * instances[number].matrix;
                }
                if (instances != null)
                    unpacked[key] = instances;
                int lod = kind.lods.Length - 1;
                while (kind.lods[lod].distance > distance)
                    lod--;
                if (isDrawn)
                    chosen.Add(new Chosen { instances = instances, count = count, lod = lod, distance = distance });
            }
        }

        bool IsInView(PlantGrid.Cell cell, float margin)
        {
            Vector3 half = (cell.max - cell.min) * 0.5f;
            Vector3 toCentre = cell.max - half - eye;
            float sine = (half.magnitude + margin) / Math.Max(toCentre.magnitude, 1e-6f);
            return sine >= 1 || Angle(toCentre.normalized, forward) <= spread + Turn + Math.Asin(sine);
        }

        // The cells are in the order of their distances, and so of their LODs.
        void Fill()
        {
            batchCount = 0;
            Batch batch = null;
            foreach (Chosen cell in chosen)
                for (int number = 0; number < cell.count; number++)
                {
                    if (batch == null || batch.count == BatchSize || batch.lod != cell.lod)
                    {
                        if (batchCount == batches.Count)
                            batches.Add(new Batch());
                        batch = batches[batchCount++];
                        batch.count = 0;
                        batch.lod = cell.lod;
                    }
                    batch.matrices[batch.count] = cell.instances[number].matrix;
                    batch.grounds[batch.count] = cell.instances[number].ground;
                    batch.feet[batch.count++] = cell.instances[number].foot;
                }
        }
    }
}
