// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat.Importing
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using UnityEditor;
    using UnityEditor.AssetImporters;
    using UnityEngine;
    using Object = UnityEngine.Object;

    /// <summary>One import. Everything it makes has a fixed name, which is what keeps a scene's references.</summary>
    sealed partial class PrefabBuilder
    {
        readonly SplatTerrainImporter settings;
        readonly AssetImportContext context;
        readonly Plan plan;
        readonly string folder;
        readonly Target[] targets;
        readonly bool streamed, asTerrain;
        readonly Lazy<HeightField> heights;
        readonly Dictionary<Binding, Texture> textures = new Dictionary<Binding, Texture>();
        readonly HashSet<string> missingModules = new HashSet<string>();
        bool isGroundMirrored, hasColliders = false;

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
#if !TS_WEB_REQUEST_MODULE
            if (streamed)
                WarnOfModule("Unity Web Request", "the layers come with the scene");
            streamed = false;
#endif
            asTerrain = settings.geometry == SplatTerrainImporter.Geometry.UnityTerrain;
            if (asTerrain && plan.tiles.Any(tile => tile.needs_mesh))
            {
                context.LogImportWarning(context.assetPath + ": the ground has holes or caves, so it is made of "
                    + "meshes. A Unity Terrain has no caves, and draws holes by discarding pixels.");
                asTerrain = false;
            }
            heights = new Lazy<HeightField>(() => new HeightField(plan, Read));
        }

        Kind[] Kinds => plan.kinds ?? new Kind[0];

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
            isGroundMirrored = terrain.ground.localScale.x < 0;
            terrain.parts = plan.tiles.Select(tile => BuildTile(tile, Child(terrain.ground, tile.name))).ToArray();
            terrain.hasColliders = hasColliders;
            if (plan.distant_tiles?.Length > 0 && settings.farDistance >= 0)
                terrain.distant = BuildDistant(root.transform);
            if (!string.IsNullOrEmpty(plan.plants))
                AddPlants(terrain.ground);
            if (streamed)
            {
                terrain.streamedShaders = targets.Select(target => Asset<Shader>(target.shader + ".shader")).ToArray();
                terrain.streamedKindShaders = targets
                    .SelectMany(target => Kinds.Select(kind => Asset<Shader>($"{target.shader}_{kind.name}.shader")))
                    .ToArray();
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
            var parts = new SplatTerrain.Parts { near = NewMaterial(tile, tile.name, targets[0].shader) };
            if (plan.index_layers?.Length > 0)
                parts.control = ControlMaps.From(MapOf(tile, "ts_index_map"), MapOf(tile, "ts_weight_map"));
            else if (!string.IsNullOrEmpty(tile.ids?.file))
                parts.ids = Read(tile.ids.file);
            if (asTerrain)
            {
#if TS_TERRAIN_MODULE
                parts.terrain = AddTerrain(tile, node, parts.near);
                NoteColliders(parts, new Component[] { parts.terrain });
                return parts;
#else
                WarnOfModule("Terrain", "the ground is made of meshes");
#endif
            }
            IEnumerable<Mesh> meshes = !tile.has_mesh ? Meshes.FromHeights(plan, tile, heights.Value)
                : tile.mesh == "" ? new Mesh[0]
                : Meshes.FromGltf(plan, tile, tile.chunks, Read(tile.mesh), heights);
            parts.kinds = Kinds.Select(kind => new SplatTerrain.KindParts
            {
                material = NewMaterial(tile, $"{tile.name} {kind.name}", $"{targets[0].shader}_{kind.name}"),
            }).ToArray();
            Func<int, Material> materialOf = number =>
                KindOf(tile, number) < 0 ? parts.near : parts.kinds[KindOf(tile, number)].material;
            Renderer[] chunks = meshes.Select((mesh, number) => AddChunk(node, number, mesh, materialOf(number))).ToArray();
            NoteColliders(parts, chunks);
            if (plan.far_distance > 0 && settings.farDistance >= 0)
                parts.far = NewMaterial(tile, tile.name + " far", "far");
            Mesh[] lods = settings.lodScale > 0 && !string.IsNullOrEmpty(tile.lod_mesh)
                ? Meshes.FromGltf(plan, tile, tile.lods, Read(tile.lod_mesh), heights).ToArray()
                : new Mesh[0];
            Renderer[] all = chunks.SelectMany((chunk, number) => AddLods(tile, number, chunk, lods, parts)).ToArray();
            parts.nearRenderers = all.Where(each => each.sharedMaterial == parts.near).ToArray();
            parts.farRenderers = all.Where(each => each.sharedMaterial == parts.far).ToArray();
            foreach (SplatTerrain.KindParts kind in parts.kinds)
                kind.renderers = all.Where(each => each.sharedMaterial == kind.material).ToArray();
            return parts;
        }

        // It stays off until a streaming level turns the full ground off.
        GameObject BuildDistant(Transform root)
        {
            GameObject distant = Child(root, "Distant");
            Place(distant.transform);
            foreach (Tile tile in plan.distant_tiles)
            {
                Mesh mesh = Meshes.FromGltf(plan, tile, tile.chunks, Read(tile.mesh), heights).First();
                Material material = NewMaterial(tile, tile.name, "far");
                // Its small maps always come with the scene.
                foreach (Binding binding in tile.textures.Where(each => each.target == targets[0].name))
                    material.SetTexture(binding.name, TextureFor(binding, tile.name + " "));
                AddRenderer(Child(distant.transform, tile.name), KeepMesh(tile.name + " mesh", mesh, false), material);
            }
            distant.SetActive(false);
            return distant;
        }

        void NoteColliders(SplatTerrain.Parts parts, IEnumerable<Component> solids)
        {
#if TS_PHYSICS_MODULE
            parts.colliders = solids.Select(each => each.GetComponent<Collider>()).Where(each => each != null).ToArray();
            hasColliders |= parts.colliders.Length > 0;
#endif
        }

        Mesh KeepMesh(string name, Mesh mesh, bool isRead)
        {
            if (settings.unwrapLightmapUVs || plan.has_caves)
                Unwrapping.GenerateSecondaryUVSet(mesh);
            return Keep(name, isRead || settings.readWrite ? mesh : SplatTextureImporter.WithoutCopyInGame(mesh));
        }

        // The position of a chunk's kind of surface in the plan, or -1 for plain ground.
        int KindOf(Tile tile, int chunk)
        {
            return tile.has_mesh ? Array.FindIndex(Kinds, kind => kind.name == tile.chunks[chunk].kind) : -1;
        }

        Ktx2File MapOf(Tile tile, string name)
        {
            string file = tile.textures.First(binding => binding.name == name).file;
            return new Ktx2File(Read(file), file);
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
#if TS_TERRAIN_PHYSICS_MODULE
                node.AddComponent<TerrainCollider>().terrainData = data;
#else
                WarnOfModule("Terrain Physics", "there are no colliders");
#endif
            return terrain;
        }

        Renderer AddChunk(GameObject tile, int number, Mesh mesh, Material material)
        {
            GameObject node = Child(tile.transform, "Chunk " + number);
            // Unity cooks a mirrored collider while the game runs, and reads the mesh for that.
            KeepMesh(tile.name + " chunk " + number, mesh, settings.colliders && isGroundMirrored);
            if (settings.colliders)
#if TS_PHYSICS_MODULE
                node.AddComponent<MeshCollider>().sharedMesh = mesh;
#else
                WarnOfModule("Physics", "there are no colliders");
#endif
            return AddRenderer(node, mesh, material);
        }

        // Returns all of a chunk's renderers, of which one shows at a time.
        List<Renderer> AddLods(Tile tile, int number, Renderer chunk, Mesh[] lods, SplatTerrain.Parts parts)
        {
            Mesh mesh = chunk.GetComponent<MeshFilter>().sharedMesh;
            Bounds bounds = mesh.bounds;
            float size = Math.Max(bounds.size.x, Math.Max(bounds.size.y, bounds.size.z));
            bool recedes = parts.far != null && (KindOf(tile, number) < 0 || Kinds[KindOf(tile, number)].far);
            float far = !recedes ? float.PositiveInfinity
                : size + (settings.farDistance > 0 ? settings.farDistance : plan.far_distance);
            // By the distance from which each is drawn. With none, only the material changes there.
            var meshes = new SortedDictionary<float, Mesh>();
            if (recedes)
                meshes[far] = null;
            for (int lod = 0; lod < lods.Length; lod++)
            {
                if (tile.lods[lod].chunk != number)
                    continue;
                // Unity takes no switch where a chunk would more than fill the screen.
                float distance = Math.Max(tile.lods[lod].distance * settings.lodScale, size + meshes.Count);
                meshes[distance] = KeepMesh(tile.name + " lod " + lod, lods[lod], false);
            }
            var renderers = new List<Renderer> { chunk };
            if (meshes.Count == 0)
                return renderers;
            var steps = new List<LOD>();
            foreach (KeyValuePair<float, Mesh> next in meshes)
            {
                // Unity goes by the share of the screen's height, here for a view of 60 degrees.
                steps.Add(new LOD(0.866f * size / next.Key, new[] { renderers.Last() }));
                mesh = next.Value != null ? next.Value : mesh;
                GameObject node = Child(chunk.transform, next.Key == far ? "Far" : "LOD " + renderers.Count);
                renderers.Add(AddRenderer(node, mesh, next.Key < far ? chunk.sharedMaterial : parts.far));
            }
            steps.Add(new LOD(0, new[] { renderers.Last() }));
            var group = chunk.gameObject.AddComponent<LODGroup>();
            group.SetLODs(steps.ToArray());
            group.RecalculateBounds();
            return renderers;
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

        void WarnOfModule(string module, string result)
        {
            if (missingModules.Add(module))
                context.LogImportWarning($"{context.assetPath}: the {module} module is off, so {result}. "
                    + "Enable it in the Package Manager, and reimport.");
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
