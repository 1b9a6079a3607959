// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System.Collections;
using UnityEngine;
using UnityEngine.Rendering;

namespace TerrainSplat
{
    /// <summary>
    /// Makes textures from KTX2 files. Only the constructors that take a TextureFormat let a desktop GPU decompress
    /// a phone's formats.
    /// </summary>
    public static class Textures
    {
        public static bool DeviceReads(Target target)
        {
            TextureFormat format = target.codec == "astc" ? TextureFormat.ASTC_4x4
                : target.codec == "etc2" ? TextureFormat.ETC2_RGBA8
                : target.codec == "pvrtc" ? Ktx2File.Pvrtc
                : TextureFormat.RGBA32;
            return SystemInfo.SupportsTextureFormat(format);
        }

        /// <summary>One layer of the file, or its only picture. The caller applies it.</summary>
        public static Texture2D Picture(Ktx2File file, int layer, string filter, string wrap)
        {
            int levels = filter == "nearest" ? 1 : file.Levels;
            var texture = new Texture2D(file.Width, file.Height, file.Format, levels, file.Linear, true);
            // A quality setting that drops the first level would shift every index.
            texture.ignoreMipmapLimit = true;
            for (int level = 0; level < levels; level++)
                texture.SetPixelData(file.Bytes, level, file.Offset(level, layer));
            SetSampler(texture, filter, wrap);
            return texture;
        }

        public static Texture2DArray EmptyArray(Ktx2File file)
        {
            var array = new Texture2DArray(
                file.Width, file.Height, file.Layers, file.Format, file.Levels, file.Linear, true);
            SetSampler(array, "linear", "repeat");
            return array;
        }

        public static void SetLayer(Texture2DArray array, Ktx2File file, int layer)
        {
            for (int level = 0; level < file.Levels; level++)
                array.SetPixelData(file.Bytes, level, layer, file.Offset(level, layer));
        }

        /// <summary>Each step brings one layer to the GPU. No copy stays in main memory.</summary>
        public static IEnumerator Fill(Texture2DArray array, Ktx2File file)
        {
            // Apply sends a whole array, so a layer goes by way of a texture of its own where the GPU can copy that.
            bool copies = SystemInfo.SupportsTextureFormat(file.Format)
                && (SystemInfo.copyTextureSupport & CopyTextureSupport.DifferentTypes) != 0;
            if (copies)
                array.Apply(false, true);
            for (int layer = 0; layer < file.Layers; layer++)
            {
                yield return null;
                if (copies)
                {
                    Texture2D picture = Picture(file, layer, "linear", "repeat");
                    picture.Apply(false, true);
                    Graphics.CopyTexture(picture, 0, array, layer);
                    Destroy(picture);
                }
                else
                    SetLayer(array, file, layer);
            }
            if (!copies)
                array.Apply(false, true);
        }

        public static void Destroy(Object thing)
        {
            if (Application.isPlaying)
                Object.Destroy(thing);
            else
                Object.DestroyImmediate(thing);
        }

        static void SetSampler(Texture texture, string filter, string wrap)
        {
            // Bilinear keeps to one level, and level 0 of anisotropy is the only one that no quality setting raises.
            // Either would otherwise mix the weights of different layers.
            texture.filterMode = filter == "linear" ? FilterMode.Trilinear
                : filter == "weights" ? FilterMode.Bilinear
                : FilterMode.Point;
            texture.anisoLevel = filter == "linear" ? 1 : 0;
            texture.wrapMode = wrap == "repeat" ? TextureWrapMode.Repeat
                : wrap == "mirror" ? TextureWrapMode.Mirror
                : TextureWrapMode.Clamp;
        }
    }
}
