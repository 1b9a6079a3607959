// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat.Importing
{
    using System;
    using System.IO;
    using System.Runtime.Serialization;
    using UnityEditor;
    using UnityEditor.AssetImporters;
    using UnityEngine;

    /// <summary>Turns a .splatlevel file into a prefab that holds its terrains. It runs after their importer.</summary>
    [ScriptedImporter(2, "splatlevel", 200)]
    public sealed class SplatLevelImporter : ScriptedImporter
    {
        const int Format = 1;

        [Serializable]
        public class Listing
        {
            public int format;
            /// <summary>Each terrain's .splatterrain file, from this file's folder.</summary>
            public string[] terrains;
            /// <summary>The memory that each of them takes, and that they share.</summary>
            [OptionalField] public float[] own_bytes;
            [OptionalField] public float shared_bytes;
        }

        public override void OnImportAsset(AssetImportContext context)
        {
            var listing = JsonUtility.FromJson<Listing>(File.ReadAllText(context.assetPath));
            if (listing.format != Format)
            {
                context.LogImportError(context.assetPath + ": it is from another version of Terrain Splat. Export it again.");
                return;
            }
            var root = new GameObject(Path.GetFileNameWithoutExtension(context.assetPath));
            context.AddObjectToAsset("prefab", root);
            context.SetMainObject(root);
            string folder = Path.GetDirectoryName(context.assetPath).Replace('\\', '/');
            var level = root.AddComponent<SplatLevel>();
            level.terrains = new SplatTerrain[listing.terrains.Length];
            level.ownBytes = listing.own_bytes ?? new float[0];
            level.sharedBytes = listing.shared_bytes;
            for (int number = 0; number < listing.terrains.Length; number++)
            {
                string file = listing.terrains[number];
                string path = folder + "/" + file;
                context.DependsOnArtifact(path);
                var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(path);
                if (prefab == null)
                {
                    context.LogImportError(context.assetPath + ": " + file + " is missing. Export the level again.");
                    continue;
                }
                // Each terrain places its own ground.
                GameObject terrain = UnityEngine.Object.Instantiate(prefab);
                terrain.name = Path.GetDirectoryName(file);
                terrain.transform.SetParent(root.transform, false);
                level.terrains[number] = terrain.transform.GetComponent<SplatTerrain>();
            }
        }
    }
}
