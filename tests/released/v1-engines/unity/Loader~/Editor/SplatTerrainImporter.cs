// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.IO;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace TerrainSplat.Importing
{
    /// <summary>Turns a .splatterrain file into a prefab. It runs after the arrays' importer.</summary>
    [ScriptedImporter(1, "splatterrain", 100)]
    public sealed class SplatTerrainImporter : ScriptedImporter
    {
        public enum Geometry { Meshes, UnityTerrain }

        public enum Loading { Automatic, WithScene, Streamed }

        [Tooltip("Mesh renderers, or a Unity Terrain for each tile, made from the heightmap.")]
        public Geometry geometry = Geometry.Meshes;

        [Tooltip("Streamed layers load one a frame. Automatic streams where the platform has several targets.")]
        public Loading loading = Loading.Automatic;

        public bool colliders = true;

        [Tooltip("Metres beyond which the colour map is drawn. 0 keeps the export's; below 0 is never.")]
        public float farDistance;

        [Tooltip("Unwrap lightmap UVs, for a mesh with overhangs. Otherwise they are the view from above.")]
        public bool unwrapLightmapUVs;

        public override void OnImportAsset(AssetImportContext context)
        {
            try
            {
                var plan = JsonUtility.FromJson<Plan>(File.ReadAllText(context.assetPath));
                if (plan.format != Plan.Format)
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
