// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;

    public struct LayerWeight
    {
        /// <summary>The layer's permanent id.</summary>
        public int id;
        public float weight;
    }

    /// <summary>The first level of a tile's control maps, read as the shader does. It is empty unless kept.</summary>
    [Serializable]
    public sealed class ControlMaps
    {
        public int width, height;
        public byte[] indices = new byte[0], weights = new byte[0];

        public static ControlMaps From(Ktx2File indexMap, Ktx2File weightMap) => new ControlMaps
        {
            width = indexMap.Width,
            height = indexMap.Height,
            indices = indexMap.FirstLevel(),
            weights = weightMap.FirstLevel(),
        };

        /// <summary>At 0 to 1 across and down the tile. `ids` has each index's layer. Returns the count.</summary>
        public int Read(float across, float down, int[] ids, LayerWeight[] found)
        {
            float x = across * (width - 1), y = down * (height - 1);
            int column = Math.Min((int)x, width - 2), row = Math.Min((int)y, height - 2), cell = row * width + column;
            int slots = Math.Min(weights.Length / (width * height) + 1, 4), count = 0;
            float left = 1;
            for (int slot = 0; slot < slots; slot++)
            {
                float weight = slot == slots - 1 ? left
                    : Between(cell, slot, x - column) * (1 - (y - row))
                        + Between(cell + width, slot, x - column) * (y - row);
                left -= weight;
                if (weight > 1e-6f)
                    count = Add(found, count, ids[Index(cell, slot, ids.Length > 16)], weight);
            }
            return count;
        }

        // Heaviest first. Two variants of one layer count together.
        static int Add(LayerWeight[] found, int count, int id, float weight)
        {
            int at = 0;
            while (at < count && found[at].id != id)
                at++;
            if (at < count)
                weight += found[at].weight;
            else
                count++;
            for (; at > 0 && found[at - 1].weight < weight; at--)
                found[at] = found[at - 1];
            found[at] = new LayerWeight { id = id, weight = weight };
            return count;
        }

        float Between(int texel, int slot, float across)
        {
            int bytes = weights.Length / (width * height), start = texel * bytes + slot;
            return (weights[start] * (1 - across) + weights[start + bytes] * across) / 255;
        }

        int Index(int cell, int slot, bool wholeBytes)
        {
            int start = cell * (indices.Length / (width * height));
            return wholeBytes ? indices[start + slot] : (indices[start + slot / 2] >> (slot % 2 == 0 ? 4 : 0)) & 15;
        }
    }
}
