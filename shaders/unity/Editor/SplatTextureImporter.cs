// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat.Importing
{
    using System.IO;
    using UnityEditor;
    using UnityEditor.AssetImporters;
    using UnityEngine;

    /// <summary>Each array is an asset of its own, so terrains that share a layer set ship one copy.</summary>
    [ScriptedImporter(3, "splattex")]
    public sealed class SplatTextureImporter : ScriptedImporter
    {
        [Tooltip("From 1 to 16. More keeps the layers sharp further ahead, and costs bandwidth.")]
        public int anisotropy = 8;

        public override void OnImportAsset(AssetImportContext context)
        {
            var file = new Ktx2File(File.ReadAllBytes(context.assetPath), context.assetPath);
            Texture texture = Imported(file, "linear", "repeat");
            texture.anisoLevel = Mathf.Clamp(anisotropy, 1, 16);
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

        // Not through Apply or UploadMeshData, which may drop the data before the asset is written.
        internal static T WithoutCopyInGame<T>(T asset) where T : UnityEngine.Object
        {
            var fields = new SerializedObject(asset);
            fields.FindProperty("m_IsReadable").boolValue = false;
            fields.ApplyModifiedPropertiesWithoutUndo();
            return asset;
        }
    }
}
