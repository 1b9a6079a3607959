// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System.IO;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace TerrainSplat.Importing
{
    /// <summary>Each array is an asset of its own, so terrains that share a layer set ship one copy.</summary>
    [ScriptedImporter(1, "splattex")]
    public sealed class SplatTextureImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext context)
        {
            var file = new Ktx2File(File.ReadAllBytes(context.assetPath), context.assetPath);
            Texture texture = Imported(file, "linear", "clamp");
            context.AddObjectToAsset("texture", texture);
            context.SetMainObject(texture);
        }

        internal static Texture Imported(Ktx2File file, string filter, string wrap)
        {
            if (file.Layers == 0)
            {
                Texture2D picture = Textures.Picture(file, 0, filter, wrap);
                picture.Apply(false, false);
                return WithoutCopyInGame(picture);
            }
            Texture2DArray array = Textures.EmptyArray(file);
            for (int layer = 0; layer < file.Layers; layer++)
                Textures.SetLayer(array, file, layer);
            array.Apply(false, false);
            return WithoutCopyInGame(array);
        }

        // Not through Apply, which may drop the pixels before the asset is written.
        static Texture WithoutCopyInGame(Texture texture)
        {
            var fields = new SerializedObject(texture);
            fields.FindProperty("m_IsReadable").boolValue = false;
            fields.ApplyModifiedPropertiesWithoutUndo();
            return texture;
        }
    }
}
