// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Build;

namespace TerrainSplat.Importing
{
    /// <summary>Puts the streamed textures of the platform's targets into a build, and no others.</summary>
    public sealed class StreamedFiles : BuildPlayerProcessor
    {
        public override void PrepareForBuild(BuildPlayerContext context)
        {
            var added = new HashSet<string>();
            IEnumerable<SplatTerrain> terrains = AssetDatabase.GetAllAssetPaths()
                .Where(path => path.EndsWith(".splatterrain"))
                .Select(AssetDatabase.LoadAssetAtPath<SplatTerrain>)
                .Where(terrain => terrain != null);
            foreach (SplatTerrain terrain in terrains)
                foreach (Binding binding in terrain.streamedTargets.SelectMany(terrain.plan.TexturesOf))
                    if (added.Add(binding.checksum))
                        context.AddAdditionalPathToStreamingAssets(
                            Path.GetFullPath(Path.Combine(terrain.folder, binding.file)), binding.StreamingPath);
        }
    }
}
