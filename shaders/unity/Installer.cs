// Written by Terrain Splat. SPDX-License-Identifier: MIT
//
// Every export carries the loader in Loader~, a folder that Unity passes over, since two copies of a class or an
// importer cannot lie in one project. This puts one copy in Assets, and replaces it when an export has a later one.
#if UNITY_EDITOR
namespace TerrainSplatInstallers
{
    // Inside the namespace, these win over a project's own global Path or Version.
    using System;
    using System.IO;
    using System.Runtime.CompilerServices;
    using UnityEditor;

    class InstallerTS_ID : AssetPostprocessor
    {
        const string VersionFile = "version.txt";

        static void OnPostprocessAllAssets(
            string[] imported, string[] deleted, string[] moved, string[] movedFrom, bool didDomainReload)
        {
            string source = Path.Combine(OwnFolder(), "Loader~");
            // Found by its GUID, so the installed folder may be moved.
            string installed = AssetDatabase.GUIDToAssetPath("TS_VERSION_GUID");
            string folder = File.Exists(installed) ? Path.GetDirectoryName(installed) : "Assets/TerrainSplatLoader";
            if (VersionIn(source) <= VersionIn(folder))
                return;
            if (Directory.Exists(folder))
            {
                string kept = $"{folder} {VersionIn(folder)}~";
                Copy(folder, kept);
                UnityEngine.Debug.Log($"Terrain Splat updated {folder}. The loader that it replaced is in {kept}, "
                    + "which you may delete unless you had edited it.");
            }
            Copy(source, folder);
            AssetDatabase.ImportAsset(folder.Replace('\\', '/'), ImportAssetOptions.ImportRecursive);
        }

        static void Copy(string source, string folder)
        {
            foreach (string file in Directory.GetFiles(source, "*", SearchOption.AllDirectories))
            {
                string copy = Path.Combine(folder, file.Substring(source.Length + 1));
                Directory.CreateDirectory(Path.GetDirectoryName(copy));
                File.WriteAllBytes(copy, File.ReadAllBytes(file));
            }
        }

        static string OwnFolder([CallerFilePath] string path = "") => Path.GetDirectoryName(path);

        static Version VersionIn(string folder)
        {
            string path = Path.Combine(folder, VersionFile);
            return File.Exists(path) ? new Version(File.ReadAllText(path).Trim()) : new Version(0, 0);
        }
    }
}
#endif
