// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;
using Object = UnityEngine.Object;

namespace TerrainSplat.Importing
{
    /// <summary>One import. Everything it makes has a fixed name, which is what keeps a scene's references.</summary>
    sealed class PrefabBuilder
    {
        readonly SplatTerrainImporter settings;
        readonly AssetImportContext context;
        readonly Plan plan;
        readonly string folder;
        readonly Target[] targets;
        readonly bool streamed;
        readonly Lazy<HeightField> heights;
        readonly Dictionary<Binding, Texture> textures = new Dictionary<Binding, Texture>();

        public PrefabBuilder(SplatTerrainImporter settings, AssetImportContext context, Plan plan)
        {
            this.settings = settings;
            this.context = context;
            this.plan = plan;
            folder = Path.GetDirectoryName(context.assetPath).Replace('\\', '/');
            // Reading the build target makes Unity import again when it changes.
            BuildTarget platform = context.selectedBuildTarget;
            targets = plan.TargetsFor(
                platform == BuildTarget.Android ? "android" : platform == BuildTarget.iOS ? "ios" : "");
            streamed = settings.loading == SplatTerrainImporter.Loading.Streamed
                || (settings.loading == SplatTerrainImporter.Loading.Automatic && targets.Length > 1);
            heights = new Lazy<HeightField>(() => new HeightField(plan, Read));
        }

        public void Build()
        {
            var root = new GameObject(Path.GetFileNameWithoutExtension(context.assetPath));
            context.AddObjectToAsset("prefab", root);
            context.SetMainObject(root);
            var terrain = root.AddComponent<SplatTerrain>();
            terrain.plan = plan;
            terrain.folder = folder;
            terrain.ground = Child(root.transform, "Ground").transform;
            Place(terrain.ground);
            terrain.parts = plan.tiles.Select(tile => BuildTile(tile, Child(terrain.ground, tile.name))).ToArray();
            if (streamed)
            {
                terrain.streamedShaders = targets.Select(target => Asset<Shader>(target.shader + ".shader")).ToArray();
                terrain.streamedTargets = targets;
            }
        }

        void Place(Transform ground)
        {
            float[] rows = plan.placement;
            Func<int, Vector3> column = number => new Vector3(rows[number], rows[8 + number], rows[4 + number]);
            Vector3 right = column(0), forward = column(1), up = column(2);
            ground.localPosition = column(3);
            ground.localRotation = Quaternion.LookRotation(forward, up);
            ground.localScale = new Vector3(Vector3.Dot(Vector3.Cross(up, forward), right) < 0 ? -1 : 1, 1, 1);
        }

        SplatTerrain.Parts BuildTile(Tile tile, GameObject node)
        {
            var parts = new SplatTerrain.Parts
            {
                near = NewMaterial(tile, tile.name, targets[0].shader),
                ids = tile.ids.file == "" ? new byte[0] : Read(tile.ids.file),
            };
            if (settings.geometry == SplatTerrainImporter.Geometry.UnityTerrain)
            {
                parts.terrain = AddTerrain(tile, node, parts.near);
                return parts;
            }
            IEnumerable<Mesh> meshes = !tile.has_mesh ? Meshes.FromHeights(plan, tile, heights.Value)
                : tile.mesh == "" ? new Mesh[0]
                : Meshes.FromGltf(plan, tile, Read(tile.mesh));
            parts.nearRenderers = meshes.Select((mesh, number) => AddChunk(node, number, mesh, parts.near)).ToArray();
            if (plan.far_distance > 0 && settings.farDistance >= 0)
            {
                parts.far = NewMaterial(tile, tile.name + " far", "far");
                parts.farRenderers = parts.nearRenderers.Select(near => AddFarLevel(near, parts.far)).ToArray();
            }
            return parts;
        }

        Terrain AddTerrain(Tile tile, GameObject node, Material material)
        {
            if (Math.Min(plan.placement[0], Math.Min(plan.placement[5], plan.placement[10])) < 0.99999f)
                throw new InvalidDataException(
                    "a Unity Terrain cannot be turned or mirrored. Apply the rotation in Blender, or use meshes.");
            TerrainData data = Keep(tile.name + " heights", heights.Value.ToTerrainData(tile));
            var corner = new Vector3(tile.min[0], tile.min[2], tile.min[1]);
            node.transform.localPosition = corner;
            material.SetVector("ts_origin", new Vector4(corner.x, corner.y, corner.z, 0));
            var terrain = node.AddComponent<Terrain>();
            terrain.terrainData = data;
            terrain.materialTemplate = material;
            terrain.drawInstanced = false;
            terrain.allowAutoConnect = true;
            // The most that Unity allows: there is no base map to change to.
            terrain.basemapDistance = 20000;
            if (settings.colliders)
                node.AddComponent<TerrainCollider>().terrainData = data;
            return terrain;
        }

        Renderer AddChunk(GameObject tile, int number, Mesh mesh, Material material)
        {
            GameObject node = Child(tile.transform, "Chunk " + number);
            if (settings.unwrapLightmapUVs)
                Unwrapping.GenerateSecondaryUVSet(mesh);
            Keep(tile.name + " chunk " + number, mesh);
            if (settings.colliders)
                node.AddComponent<MeshCollider>().sharedMesh = mesh;
            return AddRenderer(node, mesh, material);
        }

        Renderer AddFarLevel(Renderer near, Material material)
        {
            Mesh mesh = near.GetComponent<MeshFilter>().sharedMesh;
            Renderer far = AddRenderer(Child(near.transform, "Far"), mesh, material);
            // Unity goes by the share of the screen's height, here for a view of 60 degrees.
            Vector3 extent = mesh.bounds.size;
            float size = Math.Max(extent.x, Math.Max(extent.y, extent.z));
            float distance = size + (settings.farDistance > 0 ? settings.farDistance : plan.far_distance);
            var group = near.gameObject.AddComponent<LODGroup>();
            group.SetLODs(new[] { new LOD(0.866f * size / distance, new[] { near }), new LOD(0, new[] { far }) });
            group.RecalculateBounds();
            return far;
        }

        static Renderer AddRenderer(GameObject node, Mesh mesh, Material material)
        {
            node.AddComponent<MeshFilter>().sharedMesh = mesh;
            var renderer = node.AddComponent<MeshRenderer>();
            renderer.sharedMaterial = material;
            return renderer;
        }

        Material NewMaterial(Tile tile, string name, string shader)
        {
            Material material = Keep(name, new Material(Asset<Shader>(shader + ".shader")));
            foreach (Vector vector in plan.vectors.Concat(tile.vectors))
            {
                float[] value = vector.value;
                material.SetVector(vector.name, new Vector4(value[0], value[1], value[2], value[3]));
            }
            foreach (Binding binding in plan.textures.Concat(tile.textures))
            {
                bool wanted = binding.target == "" || (binding.target == targets[0].name && !streamed);
                string prefix = plan.textures.Contains(binding) ? "" : tile.name + " ";
                if (wanted && material.HasProperty(binding.name))
                    material.SetTexture(binding.name, TextureFor(binding, prefix));
            }
            return material;
        }

        // A plain texture is made here and not referred to, since its sampler depends on its use.
        Texture TextureFor(Binding binding, string prefix)
        {
            if (binding.array)
                return Asset<Texture2DArray>(binding.file);
            if (!textures.ContainsKey(binding))
            {
                var file = new Ktx2File(Read(binding.file), binding.file);
                Texture texture = SplatTextureImporter.Imported(file, binding.filter, binding.wrap);
                textures[binding] = Keep(prefix + binding.name, texture);
            }
            return textures[binding];
        }

        T Keep<T>(string name, T thing) where T : Object
        {
            thing.name = name;
            context.AddObjectToAsset(name, thing);
            return thing;
        }

        static GameObject Child(Transform parent, string name)
        {
            var child = new GameObject(name);
            child.transform.SetParent(parent, false);
            return child;
        }

        byte[] Read(string file)
        {
            context.DependsOnSourceAsset(AssetPath(file));
            return File.ReadAllBytes(AssetPath(file));
        }

        T Asset<T>(string file) where T : Object
        {
            context.DependsOnArtifact(AssetPath(file));
            T asset = AssetDatabase.LoadAssetAtPath<T>(AssetPath(file));
            if (asset == null)
                throw new FileNotFoundException(AssetPath(file) + " is missing, or did not import.");
            return asset;
        }

        // Shared layers lie beside the terrain's folder, and the asset database takes no "..".
        string AssetPath(string file)
        {
            bool beside = file.StartsWith("../");
            return beside ? folder.Substring(0, folder.LastIndexOf('/')) + file.Substring(2) : folder + "/" + file;
        }
    }
}
