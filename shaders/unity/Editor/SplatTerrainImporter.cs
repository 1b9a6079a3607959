// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat.Importing
{
    using System;
    using System.IO;
    using UnityEditor.AssetImporters;
    using UnityEngine;

    /// <summary>Turns a .splatterrain file into a prefab. It runs after the arrays' importer.</summary>
    [ScriptedImporter(4, "splatterrain", 100)]
    public sealed class SplatTerrainImporter : ScriptedImporter
    {
        public enum Geometry { Meshes, UnityTerrain }

        public enum Loading { Automatic, WithScene, Streamed }

        [Tooltip("Mesh renderers, or a Unity Terrain for each tile, made from the heightmap.")]
        public Geometry geometry = Geometry.Meshes;

        [Tooltip("Streamed layers load after the scene. Automatic streams where the platform has several targets.")]
        public Loading loading = Loading.Automatic;

        public bool colliders = true;

        [Tooltip("Metres beyond which the colour map is drawn. 0 keeps the export's; below 0 is never. "
            + "Unity multiplies it by the quality level's LOD Bias, and a view wider than 60 degrees shortens it.")]
        public float farDistance;

        [Tooltip("Multiplies the distances at which chunks lose detail, if the export has mesh LODs. 0 is never.")]
        public float lodScale = 1;

        [Tooltip("Keep a copy of the meshes in main memory, for scripts that read them or bake a NavMesh in the game.")]
        public bool readWrite;

        [Tooltip("Unwrap lightmap UVs, as ground with caves always does. Otherwise they are the view from above.")]
        public bool unwrapLightmapUVs;

        public override void OnImportAsset(AssetImportContext context)
        {
            try
            {
                var plan = JsonUtility.FromJson<Plan>(File.ReadAllText(context.assetPath));
                if (plan.format < 1 || plan.format > Plan.Format)
                    throw new InvalidDataException("it is from another version of Terrain Splat. Export it again.");
                new PrefabBuilder(this, context, plan).Build();
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException)
            {
                context.LogImportError(context.assetPath + ": " + error.Message);
            }
        }
    }
}
