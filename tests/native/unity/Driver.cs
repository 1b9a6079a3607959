// Imports the project in the current folder, runs it for some frames, and prints what was built as JSON.
// Arguments are key=value: platform, geometry, loading, mode (game or editor), astc, lose, weights, unwrap,
// follow (the x that a level streams around), budget (its MiB), and point (x,y,z).
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using TerrainSplat;
using TerrainSplat.Importing;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

static class Driver
{
    internal static readonly List<Texture> textures = new List<Texture>();

    static void Main(string[] arguments)
    {
        ILookup<string, string> given = arguments.Select(each => each.Split('=')).ToLookup(pair => pair[0], pair => pair[1]);
        Func<string, string, string> option = (key, usual) => given[key].FirstOrDefault() ?? usual;
        var importer = new SplatTerrainImporter
        {
            geometry = Parse<SplatTerrainImporter.Geometry>(option("geometry", "Meshes")),
            loading = Parse<SplatTerrainImporter.Loading>(option("loading", "Automatic")),
            unwrapLightmapUVs = given["unwrap"].Any(),
        };
        var platform = Parse<BuildTarget>(option("platform", "Android"));
        foreach (string path in Paths(".shader"))
            AssetDatabase.Imported[path] = new Shader { name = path, Source = File.ReadAllText(path) };
        foreach (string path in Paths(".splattex"))
            try { new SplatTextureImporter().OnImportAsset(new AssetImportContext { assetPath = path }); }
            catch (InvalidDataException error) { Debug.Errors.Add(error.Message); }
        var contexts = Paths(".splatterrain")
            .Select(path => new AssetImportContext { assetPath = path, selectedBuildTarget = platform }).ToList();
        contexts.ForEach(importer.OnImportAsset);
        var levels = Paths(".splatlevel").Select(path => new AssetImportContext { assetPath = path }).ToList();
        levels.ForEach(new SplatLevelImporter().OnImportAsset);
        var terrains = contexts.Select(each => AssetDatabase.LoadAssetAtPath<SplatTerrain>(each.assetPath)).ToList();

        if (option("mode", "game") == "game")
        {
            new StreamedFiles().PrepareForBuild(new UnityEditor.Build.BuildPlayerContext());
            if (given["lose"].Any())
                Directory.Delete(Application.streamingAssetsPath, true);
            Application.isEditor = false;
            Application.isPlaying = true;
        }
        SystemInfo.Astc = option("astc", "yes") == "yes";
        var roots = levels.Select(each => AssetDatabase.LoadAssetAtPath<SplatLevel>(each.assetPath)).ToList();
        terrains.ForEach(terrain => Send(terrain, "OnEnable"));
        foreach (SplatLevel level in roots)
        {
            level.detailDistance = 50;
            level.memoryBudget = Number(option("budget", "128"));
            level.follow = given["follow"].Any() ? new GameObject("Player").transform : null;
            Send(level, "Awake");
        }
        for (; Time.frameCount < 200; Time.frameCount++)
        {
            // It starts at the origin, and then jumps.
            foreach (SplatLevel level in roots.Where(each => each.follow != null && Time.frameCount == 50))
                level.follow.localPosition = new Vector3(Number(option("follow", "0")), 0, 0);
            roots.ForEach(level => Send(level, "Update"));
            terrains.ForEach(terrain => Send(terrain, "Update"));
        }

        float[][] points = given["point"].Select(text => text.Split(',').Select(Number).ToArray()).ToArray();
        string built = Json(contexts.Zip(terrains, (context, terrain) => new
        {
            identifiers = context.Objects.Keys,
            dependencies = context.Dependencies,
            loaded = terrain.IsLoaded,
            events = terrain.loaded.Calls,
            failures = terrain.failed.Calls,
            distant = terrain.distant?.activeSelf,
            layers = points.Select(at => terrain.LayerName(terrain.LayerIdAt(new Vector3(at[0], at[1], at[2])))),
            weights = points.Where(at => given["weights"].Any()).Select(at => Weights(terrain, at)),
            ground = Node(terrain.ground),
        }));
        var answers = roots.SelectMany(level => points.Select(at => Answer(level, new Vector3(at[0], at[1], at[2])))).ToArray();
        terrains.ForEach(terrain => Send(terrain, "OnDisable"));
        Vector3 shines = RenderSettings.sun.transform.rotation.Forward;
        Console.Write("{\"terrains\":" + built + "," + Json(new
        {
            textures = textures.Select(Described),
            levels = levels.Select(each => AssetDatabase.LoadAssetAtPath<Transform>(each.assetPath).Children.Select(child => child.gameObject.name)),
            sun = new[] { shines.x, shines.y, shines.z },
            answers,
            errors = Debug.Errors,
            warnings = Debug.Warnings,
            requested = UnityEngine.Networking.UnityWebRequest.Requested,
            upload_frames = Texture.ArrayUploadFrames,
        }).Substring(1));
    }

    static IEnumerable<LayerWeight> Weights(SplatTerrain terrain, float[] at)
    {
        var found = new LayerWeight[4];
        return found.Take(terrain.LayerWeightsAt(new Vector3(at[0], at[1], at[2]), found));
    }

    static T Parse<T>(string name) => (T)Enum.Parse(typeof(T), name);

    static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);

    internal static IEnumerable<string> Paths(string suffix) => AssetDatabase.GetAllAssetPaths().Where(path => path.EndsWith(suffix));

    static void Send(Component target, string message) =>
        target.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(target, null);

    static object Answer(SplatLevel level, Vector3 at) => new
    {
        height = float.IsNaN(level.HeightAt(at)) ? null : (object)level.HeightAt(at),
        normal = new[] { level.NormalAt(at).x, level.NormalAt(at).z, level.NormalAt(at).y },
        layer = level.LayerName(level.LayerIdAt(at)),
        hole = level.IsHoleAt(at),
        loaded = level.IsLoadedAt(at),
    };

    static object Node(Transform node)
    {
        Mesh mesh = node.GetComponent<MeshFilter>()?.sharedMesh;
        Terrain terrain = node.GetComponent<Terrain>();
        Renderer renderer = node.GetComponent<Renderer>();
        Material material = renderer?.sharedMaterial ?? terrain?.materialTemplate;
        Quaternion turn = node.localRotation;
        return new
        {
            node.gameObject.name,
            columns = new[] { turn.Right * node.localScale.x, turn.Up, turn.Forward, node.localPosition },
            mesh = mesh == null ? null : new { mesh.vertices, mesh.normals, mesh.triangles, mesh.colors, mesh.uv2, mesh.Channels, mesh.LostItsCopy, mesh.Unwrapped },
            terrain = terrain == null ? null : new { terrain.terrainData.Heights, terrain.terrainData.size },
            shader = material?.shader.name,
            values = material?.Values,
            block = renderer?.Block?.Textures,
            levels = node.GetComponent<LODGroup>()?.Levels,
            solid = mesh != null ? node.GetComponent<MeshCollider>()?.sharedMesh == mesh : node.GetComponent<TerrainCollider>() != null,
            children = node.Children.Select(Node),
        };
    }

    internal static object Described(Texture texture) => new
    {
        texture.Width, texture.Height, texture.Layers, texture.Linear, texture.Destroyed, texture.Readable, texture.anisoLevel,
        format = texture.Format.ToString(), filter = texture.filterMode.ToString(), wrap = texture.wrapMode.ToString(),
        full_size = (texture as Texture2D)?.ignoreMipmapLimit ?? true,
        levels = Enumerable.Range(0, texture.Uploaded.GetLength(1)).Select(level => Convert.ToBase64String(
            Enumerable.Range(0, texture.Uploaded.GetLength(0)).SelectMany(layer => texture.Uploaded[layer, level]).ToArray())),
    };

    // A texture is its position in `textures`, and a struct is the list of its fields.
    internal static string Json(object value)
    {
        if (value == null) return "null";
        if (value is bool) return value.ToString().ToLower();
        if (value is string) return "\"" + string.Concat(((string)value).Select(c => c < ' ' || c > '~' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString())) + "\"";
        if (value is float) return ((float)value).ToString("R", CultureInfo.InvariantCulture);
        if (value is int) return value.ToString();
        if (value is Texture)
        {
            if (!textures.Contains(value)) textures.Add((Texture)value);
            return textures.IndexOf((Texture)value).ToString();
        }
        var table = value as IDictionary;
        if (table != null) return "{" + string.Join(",", table.Keys.Cast<object>().Select(key => Json(key.ToString()) + ":" + Json(table[key]))) + "}";
        if (value is IEnumerable) return "[" + string.Join(",", ((IEnumerable)value).Cast<object>().Select(Json)) + "]";
        if (value is ValueType) return Json(value.GetType().GetFields().Select(field => field.GetValue(value)));
        return Json(value.GetType().GetProperties().ToDictionary(each => each.Name.ToLower(), each => each.GetValue(value)));
    }
}
