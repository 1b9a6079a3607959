// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Runtime.Serialization;

    /// <summary>A .splatterrain file. Its coordinates have Blender's axes: (X, Y, Z) there is (x, z, y) here.</summary>
    [Serializable]
    public class Plan
    {
        public const int Format = 2;

        public int format;
        /// <summary>A 4 x 4 matrix, row by row, with no scale but perhaps a mirror.</summary>
        public float[] placement;
        public Layer[] layers;
        /// <summary>The permanent id of the layer that each index of the index maps means.</summary>
        [OptionalField] public int[] index_layers;
        public Target[] targets;
        public float far_distance;
        [OptionalField] public Sun sun;
        /// <summary>The file that lists the plants and props, if there are any.</summary>
        [OptionalField] public string plants;
        public int uv_maps;
        [OptionalField] public Kind[] kinds;
        public bool vertex_colors;
        public Vector[] vectors;
        public Binding[] textures;
        public Tile[] tiles;
        /// <summary>In a level: the coarse tiles that stand in for those.</summary>
        [OptionalField] public Tile[] distant_tiles;
        [OptionalField] public bool has_caves;

        /// <summary>The targets that a build for "android", "ios" or anything else takes, best first.</summary>
        public Target[] TargetsFor(string platform)
        {
            bool phone = platform == "android" || platform == "ios";
            string[] order = phone
                ? new[] { "android", "ios", "android-etc2", "ios-pvrtc", "raw", "desktop" }
                : new[] { "desktop", "raw", "android", "ios", "android-etc2", "ios-pvrtc" };
            Target[] ranked = targets.OrderBy(each => Array.IndexOf(order, each.name)).ToArray();
            Target[] own = ranked.Where(each => phone && each.name.Split('-')[0] == platform).ToArray();
            return own.Length > 0 ? own : new[] { ranked[0] };
        }

        /// <summary>The textures that differ by target.</summary>
        public IEnumerable<Binding> TexturesOf(Target target)
        {
            return textures.Concat(tiles.SelectMany(tile => tile.textures)).Where(each => each.target == target.name);
        }
    }

    /// <summary>The way to the sun whose shadow is baked, and linear colours. With no sun, the arrays are empty.</summary>
    [Serializable]
    public class Sun
    {
        public float[] direction;
        public float[] color;
        public float[] sky_color;
    }

    /// <summary>A kind of surface with a shader of its own. With `far`, the far shader takes over from that.</summary>
    [Serializable]
    public class Kind
    {
        public string name;
        public bool far;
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
        /// <summary>Only plans of format 1 have it.</summary>
        [OptionalField] public TexelFile ids;
        public bool has_mesh;
        public string mesh;
        public Chunk[] chunks;
        [OptionalField] public VertexValue[] attributes;
        /// <summary>The mesh has holes or caves, which the heights lack.</summary>
        [OptionalField] public bool needs_mesh;
        [OptionalField] public string lod_mesh;
        [OptionalField] public Chunk[] lods;
    }

    /// <summary>Little-endian values, whose first row lies along the +z edge.</summary>
    [Serializable]
    public class TexelFile
    {
        public string file;
        public int width;
        public int height;
    }

    /// <summary>A vertex attribute, by its name in glTF. Its type is "float", or "byte" for 0 to 1.</summary>
    [Serializable]
    public class VertexValue
    {
        public string name;
        public string type;
        public int size;
    }

    [Serializable]
    public class Chunk
    {
        public int offset;
        public int vertices;
        public int triangles;
        // Plain ground has neither.
        [OptionalField] public string kind;
        [OptionalField] public VertexValue[] attributes;
        // Of a lower-detail mesh: the chunk that it stands in for, and from how many metres.
        [OptionalField] public int chunk;
        [OptionalField] public float distance;
    }
}
