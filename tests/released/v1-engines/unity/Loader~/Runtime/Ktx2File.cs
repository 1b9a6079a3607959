// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.IO;
using System.Text;
using UnityEngine;

namespace TerrainSplat
{
    /// <summary>A .splattex file, which is KTX2 under a suffix that no other package claims.</summary>
    public sealed class Ktx2File
    {
        const int HeaderBytes = 80, LevelBytes = 24;
        // PVRTC_RGBA4, whose name is obsolete from Unity 6.1.
        public const TextureFormat Pvrtc = (TextureFormat)33;

        public readonly byte[] Bytes;
        public readonly TextureFormat Format;
        public readonly bool Linear;
        public readonly int Width, Height, Levels;
        /// <summary>0 for a plain texture.</summary>
        public readonly int Layers;

        public Ktx2File(byte[] bytes, string name)
        {
            Bytes = bytes;
            if (bytes.Length < HeaderBytes || Encoding.ASCII.GetString(bytes, 1, 6) != "KTX 20")
                throw new InvalidDataException(name + " is not a KTX2 file. If it is in Git LFS, pull it.");
            int vkFormat = Word(12);
            Format = FormatOf(vkFormat, name);
            Linear = !(vkFormat == 43 || vkFormat == 1000054005 || (vkFormat > 147 && vkFormat % 2 == 0));
            Width = Word(20);
            Height = Word(24);
            Layers = Word(32);
            Levels = Word(40);
            // The largest level lies last.
            if (bytes.Length < HeaderBytes + LevelBytes || Word(HeaderBytes) + Word(HeaderBytes + 8) > bytes.Length)
                throw new InvalidDataException(name + " is cut short. Export the terrain again.");
        }

        public int Offset(int level, int layer)
        {
            int entry = HeaderBytes + LevelBytes * level;
            return Word(entry) + Word(entry + 8) / Math.Max(1, Layers) * layer;
        }

        int Word(int offset) => BitConverter.ToInt32(Bytes, offset);

        static TextureFormat FormatOf(int vkFormat, string name)
        {
            switch (vkFormat)
            {
                case 9: return TextureFormat.R8;
                case 16: return TextureFormat.RG16;
                case 37: case 43: return TextureFormat.RGBA32;
                case 147: case 148: return TextureFormat.ETC2_RGB;
                case 151: case 152: return TextureFormat.ETC2_RGBA8;
                case 157: case 158: return TextureFormat.ASTC_4x4;
                case 161: case 162: return TextureFormat.ASTC_5x5;
                case 165: case 166: return TextureFormat.ASTC_6x6;
                case 171: case 172: return TextureFormat.ASTC_8x8;
                case 179: case 180: return TextureFormat.ASTC_10x10;
                case 183: case 184: return TextureFormat.ASTC_12x12;
                case 1000054001: case 1000054005: return Pvrtc;
                default: throw new InvalidDataException(name + " has the unknown vkFormat " + vkFormat + ".");
            }
        }
    }
}
