// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;

    /// <summary>A plants.json file. Its coordinates have glTF's axes: (x, y, z) there is (x, y, -z) here.</summary>
    [Serializable]
    public class PlantPlan
    {
        public PlantModel[] models;
        public PlantKind[] kinds;
    }

    [Serializable]
    public class PlantModel
    {
        public string id;
        public string file;
        public VertexValue[] attributes;
        public PlantChunk[] chunks;
        public PlantMaterial[] materials;
    }

    [Serializable]
    public class PlantChunk : Chunk
    {
        public int material;
    }

    [Serializable]
    public class PlantMaterial
    {
        public string name;
        public float[] color;
        public float roughness;
        public float[] emission;
        public string alpha;
        public float cutoff;
        public bool double_sided;
        public PlantTexture[] textures;
    }

    [Serializable]
    public class PlantTexture
    {
        public string name;
        public string target;
        public string file;
        public string wrap;
    }

    [Serializable]
    public class PlantLod
    {
        public float distance;
        public int[] chunks;
    }

    [Serializable]
    public class PlantKind
    {
        public int id;
        public string name;
        public int model;
        public bool prop;
        public int count;
        public float radius;
        public float height;
        public PlantLod[] lods;
        public float thin_from;
        public float distance;
        public float sway;
        public float ground_color;
        public float foot_blend;
        public bool shadow;
        public int[] collider;
        public string file;
        public float cell_size;
        public int first_column;
        public int first_row;
        public int columns;
        public int rows;
        public int stride;
        public bool exact;
        public bool stretched;
        public bool colored;
        public bool sloped;
        public float[] scale_range;
        public float ground_height;
    }
}
