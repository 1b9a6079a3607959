// The members of UnityEditor that the loader uses, with the signatures of 2022.3. The project is the current folder.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum BuildTarget { iOS = 9, Android = 13, StandaloneLinux64 = 24 }
    [Flags] public enum ImportAssetOptions { Default = 0, ImportRecursive = 256 }
    public class AssetPostprocessor { }

    public static class Unwrapping
    {
        public static bool GenerateSecondaryUVSet(Mesh src) => src.Unwrapped = true;
    }

    public class SerializedProperty { public bool boolValue { get; set; } }

    public class SerializedObject
    {
        readonly Object target;
        public SerializedObject(Object obj) { target = obj; }
        public SerializedProperty FindProperty(string propertyPath) => new SerializedProperty();
        public bool ApplyModifiedPropertiesWithoutUndo() => target.LostItsCopy = true;
    }

    public sealed class AssetDatabase
    {
        public static readonly Dictionary<string, Object> Imported = new Dictionary<string, Object>();

        public static string[] GetAllAssetPaths() => Directory.GetFiles("Assets", "*", SearchOption.AllDirectories)
            .Where(path => !path.Contains("~/")).OrderBy(path => path, StringComparer.Ordinal).ToArray();

        public static string GUIDToAssetPath(string guid) => GetAllAssetPaths()
            .FirstOrDefault(path => File.Exists(path + ".meta") && File.ReadAllText(path + ".meta").Contains(guid)) ?? "";

        public static void ImportAsset(string path, ImportAssetOptions options) => Console.WriteLine("imported " + path);

        public static T LoadAssetAtPath<T>(string assetPath) where T : Object
        {
            Object found;
            Imported.TryGetValue(assetPath, out found);
            return found as T ?? (found as GameObject)?.transform.GetComponent<T>();
        }
    }
}

namespace UnityEditor.AssetImporters
{
    public class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string ext) { }
        public ScriptedImporterAttribute(int version, string ext, int importQueueOffset) { }
    }

    public abstract class ScriptedImporter
    {
        public abstract void OnImportAsset(AssetImportContext ctx);
    }

    public class AssetImportContext
    {
        public readonly Dictionary<string, Object> Objects = new Dictionary<string, Object>();
        public readonly List<string> Dependencies = new List<string>();
        public string assetPath { get; set; }
        public BuildTarget selectedBuildTarget { get; set; }
        public void AddObjectToAsset(string identifier, Object obj) => Objects.Add(identifier, obj);
        public void SetMainObject(Object obj) => AssetDatabase.Imported[assetPath] = obj;
        public void DependsOnSourceAsset(string path) => Dependencies.Add(path);
        public void DependsOnArtifact(string path) => Dependencies.Add(path);
        public void LogImportError(string msg, Object obj = null) => Debug.Errors.Add(msg);
        public void LogImportWarning(string msg, Object obj = null) => Debug.Warnings.Add(msg);
    }
}

namespace UnityEditor.Build
{
    public class BuildPlayerContext
    {
        public void AddAdditionalPathToStreamingAssets(string directoryOrFile, string pathInStreamingAssets = null)
        {
            string copy = Path.Combine(Application.streamingAssetsPath, pathInStreamingAssets);
            Directory.CreateDirectory(Path.GetDirectoryName(copy));
            File.Copy(directoryOrFile, copy);
        }
    }

    public abstract class BuildPlayerProcessor
    {
        public abstract void PrepareForBuild(BuildPlayerContext buildPlayerContext);
    }
}
