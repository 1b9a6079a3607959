// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.Collections.Generic;
using System.Linq;

namespace TerrainSplat
{
    /// <summary>A .splatterrain file. Its coordinates have Blender's axes: (X, Y, Z) there is (x, z, y) here.</summary>
    [Serializable]
    public class Plan
    {
        public const int Format = 1;

        public int format;
        /// <summary>A 4 x 4 matrix, row by row, with no scale but perhaps a mirror.</summary>
        public float[] placement;
        public Layer[] layers;
        public Target[] targets;
        public float far_distance;
        public int uv_maps;
        public bool vertex_colors;
        public Vector[] vectors;
        public Binding[] textures;
        public Tile[] tiles;

        /// <summary>The targets that a build for "android", "ios" or anything else takes, best first.</summary>
        public Target[] TargetsFor(string platform)
        {
            string[] order = { "raw", "android", "ios", "android-etc2", "ios-pvrtc" };
            bool phone = platform == "android" || platform == "ios";
            Target[] ranked = targets.OrderBy(each => phone && each.name == "raw")
                .ThenBy(each => Array.IndexOf(order, each.name)).ToArray();
            Target[] own = ranked.Where(each => phone && each.name.Split('-')[0] == platform).ToArray();
            return own.Length > 0 ? own : new[] { ranked[0] };
        }

        /// <summary>The textures that differ by target.</summary>
        public IEnumerable<Binding> TexturesOf(Target target)
        {
            return textures.Concat(tiles.SelectMany(tile => tile.textures)).Where(each => each.target == target.name);
        }
    }

    [Serializable]
    public class Layer
    {
        public string name;
        public int id;
    }

    [Serializable]
    public class Target
    {
        public string name;
        public string codec;
        public string shader;
    }

    [Serializable]
    public class Vector
    {
        public string name;
        public float[] value;
    }

    /// <summary>A texture for a material's property. With no target, it serves all.</summary>
    [Serializable]
    public class Binding
    {
        public string name;
        public string target;
        public string file;
        public string checksum;
        public string filter;
        public string wrap;
        public bool array;

        /// <summary>Named by content, so terrains with the same layers ship one copy.</summary>
        public string StreamingPath => "TerrainSplat/" + checksum + ".splattex";
    }

    [Serializable]
    public class Tile
    {
        public string name;
        public int column;
        public int row;
        public float[] min;
        public float[] max;
        public Vector[] vectors;
        public Binding[] textures;
        public TexelFile heights;
        public TexelFile ids;
        public bool has_mesh;
        public string mesh;
        public Chunk[] chunks;
    }

    /// <summary>Little-endian values, whose first row lies along the +z edge.</summary>
    [Serializable]
    public class TexelFile
    {
        public string file;
        public int width;
        public int height;
    }

    [Serializable]
    public class Chunk
    {
        public int offset;
        public int vertices;
        public int triangles;
    }
}
