// Imports the project in the current folder, and prints as JSON what its plants draw for each of the views given.
// A view is eye and target as x,y,z, then density, distance scale and whether plants cast shadows, all joined by commas.
using System;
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
using UnityEngine.Rendering;

static class PlantDriver
{
    static void Main(string[] views)
    {
        foreach (string path in Driver.Paths(".shader"))
            AssetDatabase.Imported[path] = new Shader { name = path, Source = File.ReadAllText(path) };
        foreach (string path in Driver.Paths(".splattex"))
            new SplatTextureImporter().OnImportAsset(new AssetImportContext { assetPath = path });
        foreach (string path in Driver.Paths(".splatterrain"))
            new SplatTerrainImporter().OnImportAsset(new AssetImportContext { assetPath = path });
        var all = Driver.Paths(".splatterrain").Select(path => AssetDatabase.LoadAssetAtPath<SplatTerrain>(path))
            .Select(terrain => terrain.ground.GetComponent<SplatPlants>()).Where(each => each != null).ToList();
        Application.isPlaying = true;
        SplatPlants.Wind = 0;
        SplatPlants.ColliderDistance = 4;
        all.ForEach(plants => Send(plants, "OnEnable"));
        var frames = views.Select(view => Frame(view.Split(',').Select(Number).ToArray(), all)).ToList();
        all.ForEach(plants => Send(plants, "OnDisable"));
        int afterwards = 0;
        Graphics.OnDraw = (parameters, mesh, matrices) => afterwards++;
        RenderPipelineManager.Render(Camera.main);
        string drawn = Driver.Json(frames);
        Console.Write("{\"frames\":" + drawn + ","
            + Driver.Json(new { textures = Driver.textures.Select(Driver.Described), errors = Debug.Errors, afterwards }).Substring(1));
    }

    static object Frame(float[] view, List<SplatPlants> all)
    {
        Camera camera = Camera.main = new GameObject("Camera").AddComponent<Camera>();
        camera.transform.localPosition = new Vector3(view[0], view[1], view[2]);
        camera.transform.localRotation = Quaternion.LookRotation((new Vector3(view[3], view[4], view[5]) - camera.transform.localPosition).normalized);
        camera.projectionMatrix = Matrix4x4.Scale(new Vector3(1.207f, 2.414f, 1));
        SplatPlants.Density = view[6];
        SplatPlants.DistanceScale = view[7];
        SplatPlants.CastShadows = view[8] > 0;
        var draws = new List<object>();
        Graphics.OnDraw = (parameters, mesh, matrices) => draws.Add(new
        {
            shader = parameters.material.shader.name,
            parameters.material.Keywords,
            queue = parameters.material.renderQueue,
            values = parameters.material.Values.Concat(parameters.matProps.Values).ToDictionary(each => each.Key, each => each.Value),
            mesh = new { mesh.vertices, mesh.normals, mesh.triangles, mesh.colors, mesh.Channels },
            matrices = matrices.Select(each => each.Rows),
        });
        all.ForEach(plants => Send(plants, "Update"));
        RenderPipelineManager.Render(camera);
        var colliders = all.SelectMany(plants => plants.transform.Children).Where(cell => !cell.gameObject.Destroyed)
            .Where(cell => cell.gameObject.name.StartsWith("Colliders")).SelectMany(cell => cell.Children)
            .GroupBy(node => node.gameObject.name, (name, nodes) => nodes.First())
            .ToDictionary(node => node.gameObject.name, node => node.GetComponent<MeshCollider>().sharedMesh.vertices
                .Select(node.localToWorldMatrix.MultiplyPoint3x4).ToArray());
        return new { draws, colliders, triangles = SplatPlants.Triangles, calls = SplatPlants.DrawCalls };
    }

    static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);

    static void Send(SplatPlants plants, string message) =>
        typeof(SplatPlants).GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(plants, null);
}
