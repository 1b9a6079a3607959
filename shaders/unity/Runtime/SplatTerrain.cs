// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using UnityEngine;
    using UnityEngine.Events;

    /// <summary>The root of an imported terrain. It tells what the ground is, and streams the layers in.</summary>
    [ExecuteAlways]
    [DisallowMultipleComponent]
    public sealed class SplatTerrain : MonoBehaviour
    {
        /// <summary>What the importer made for one tile of the plan.</summary>
        [Serializable]
        public class Parts
        {
            public Material near;
            public Material far;
            public Renderer[] nearRenderers = new Renderer[0];
            public Renderer[] farRenderers = new Renderer[0];
            public KindParts[] kinds = new KindParts[0];
#if TS_TERRAIN_MODULE
            public Terrain terrain;
#endif
#if TS_PHYSICS_MODULE
            public Collider[] colliders = new Collider[0];
#endif
            public byte[] ids = new byte[0];
            public ControlMaps control = new ControlMaps();
        }

        /// <summary>What draws one kind of surface on a tile.</summary>
        [Serializable]
        public class KindParts
        {
            public Material material;
            public Renderer[] renderers = new Renderer[0];
        }

        [Tooltip("Called when streamed layers are all on the GPU.")]
        public UnityEvent loaded = new UnityEvent();

        [Tooltip("Called with a message that names the file, if a streamed one is missing or damaged.")]
        public UnityEvent<string> failed = new UnityEvent<string>();

        [Tooltip("If the level had a sun in Blender, give the scene's sun and ambient light its direction and colours.")]
        public bool lightsScene = true;

        // The importer sets these.
        [HideInInspector] public Plan plan;
        [HideInInspector] public Parts[] parts;
        [HideInInspector] public Transform ground;
        [HideInInspector] public string folder;
        [HideInInspector] public GameObject distant;
        [HideInInspector] public bool hasColliders;
        // Best first, each with its shader. There are none when the layers come with the scene.
        [HideInInspector] public Target[] streamedTargets = new Target[0];
        [HideInInspector] public Shader[] streamedShaders = new Shader[0];
        // For each of those targets, the shaders of the plan's kinds of surface.
        [HideInInspector] public Shader[] streamedKindShaders = new Shader[0];

        // How far under a floor a point may lie and still be on it, in metres.
        public const float StepUp = 0.5f;

        readonly LayerWeight[] heaviest = new LayerWeight[4];
        readonly Dictionary<Binding, TextureStream> streams = new Dictionary<Binding, TextureStream>();
        readonly List<Material> copies = new List<Material>();
        int chosen;
        bool streaming, shown;

        public bool IsLoaded => ground.gameObject.activeSelf && (shown || streamedTargets.Length == 0);

        /// <summary>The message that `failed` was called with, or null.</summary>
        public string Error { get; private set; }

        /// <summary>Whether the point lies within the terrain, and that is loaded.</summary>
        public bool IsLoadedAt(Vector3 worldPoint) => IsLoaded && Locate(worldPoint, out float across, out float down) >= 0;

        /// <summary>The ground's height, or NaN off the terrain and in a hole. In a cave it is the floor's.</summary>
        public float HeightAt(Vector3 worldPoint) =>
            SurfaceAt(worldPoint, out Vector3 position, out Vector3 normal) ? position.y : float.NaN;

        /// <summary>The ground's normal there, or zero.</summary>
        public Vector3 NormalAt(Vector3 worldPoint) =>
            SurfaceAt(worldPoint, out Vector3 position, out Vector3 normal) ? normal : new Vector3();

        /// <summary>Whether the point lies within the terrain, with no ground above or below it.</summary>
        public bool IsHoleAt(Vector3 worldPoint) => IsLoadedAt(worldPoint) && float.IsNaN(HeightAt(worldPoint));

        /// <summary>The id of the heaviest layer under a point, or -1 off the terrain.</summary>
        public int LayerIdAt(Vector3 worldPoint)
        {
            int number = Locate(worldPoint, out float across, out float down);
            if (number >= 0 && parts[number].control.width > 0)
                return LayerWeightsAt(worldPoint, heaviest) > 0 ? heaviest[0].id : -1;
            // An export of version 0.1 has only its id map, if that.
            if (number < 0 || parts[number].ids.Length == 0)
                return -1;
            byte[] ids = parts[number].ids;
            int width = plan.tiles[number].ids.width, height = plan.tiles[number].ids.height;
            int texel = (int)(down * (height - 1) + 0.5f) * width + (int)(across * (width - 1) + 0.5f);
            return ids.Length == width * height ? ids[texel] : BitConverter.ToUInt16(ids, 2 * texel);
        }

        /// <summary>Fills `found`, which holds four, with the layers under a point, heaviest first.</summary>
        /// <returns>How many there are; 0 off the terrain.</returns>
        public int LayerWeightsAt(Vector3 worldPoint, LayerWeight[] found)
        {
            if (parts[0].control.width == 0)
                throw new InvalidOperationException("LayerWeightsAt needs a newer export. Export the terrain again.");
            int number = Locate(worldPoint, out float across, out float down);
            return number < 0 ? 0 : parts[number].control.Read(across, down, plan.index_layers, found);
        }

        /// <summary>Turns the full ground on or off. Its coarse stand-in shows while that is not loaded.</summary>
        public void SetDetail(bool full, bool coarse)
        {
            if (full != ground.gameObject.activeSelf)
            {
                ground.gameObject.SetActive(full);
                if (full)
                    StartLoading();
                else
                    OnDisable();
            }
            if (distant != null)
                distant.SetActive(coarse && !IsLoaded);
        }

        /// <summary>From a world point to the terrain's rectangle, as seen from above.</summary>
        public float DistanceTo(Vector3 worldPoint)
        {
            Vector3 at = ground.InverseTransformPoint(worldPoint);
            Tile first = plan.tiles[0], last = plan.tiles[plan.tiles.Length - 1];
            float x = Math.Max(Math.Max(first.min[0] - at.x, at.x - last.max[0]), 0);
            float z = Math.Max(Math.Max(last.min[1] - at.z, at.z - first.max[1]), 0);
            return (float)Math.Sqrt(x * x + z * z);
        }

        // The floor under the point, or else the top surface. The colliders know both, at no cost in memory.
        bool SurfaceAt(Vector3 worldPoint, out Vector3 position, out Vector3 normal)
        {
            position = normal = new Vector3();
            int number = Locate(worldPoint, out float across, out float down);
            if (number < 0 || !IsLoaded)
                return false;
            if (!hasColliders)
                throw new InvalidOperationException("The ground's height needs Colliders in the import settings.");
#if TS_PHYSICS_MODULE
            Vector3 top = ground.InverseTransformPoint(worldPoint);
            top.y = plan.tiles[number].max[2] + 1;
            for (int attempt = 0; attempt < 2; attempt++)
            {
                float from = attempt == 0 ? worldPoint.y + StepUp : ground.TransformPoint(top).y;
                var ray = new Ray(new Vector3(worldPoint.x, from, worldPoint.z), new Vector3(0, -1, 0));
                float nearest = float.PositiveInfinity;
                foreach (Collider solid in parts[number].colliders)
                {
                    var hit = new RaycastHit();
                    if (solid == null || !solid.Raycast(ray, out hit, nearest))
                        continue;
                    nearest = hit.distance;
                    position = hit.point;
                    normal = hit.normal;
                }
                if (!float.IsInfinity(nearest))
                    return true;
            }
#endif
            return false;
        }

        int Locate(Vector3 worldPoint, out float across, out float down)
        {
            Vector3 at = ground.InverseTransformPoint(worldPoint);
            for (int number = 0; number < parts.Length; number++)
            {
                Tile tile = plan.tiles[number];
                across = (at.x - tile.min[0]) / (tile.max[0] - tile.min[0]);
                down = (tile.max[1] - at.z) / (tile.max[1] - tile.min[1]);
                if (across >= 0 && across <= 1 && down >= 0 && down <= 1)
                    return number;
            }
            across = down = 0;
            return -1;
        }

        /// <summary>The name of the layer with that permanent id, or null.</summary>
        public string LayerName(int id) => plan.layers.FirstOrDefault(layer => layer.id == id)?.name;

        void LightScene(Sun sun, Light light)
        {
            var toSun = new Vector3(sun.direction[0], sun.direction[2], sun.direction[1]);
            light.transform.rotation = Quaternion.LookRotation(transform.TransformDirection(toSun * -1));
            float strength = Math.Max(sun.color.Max(), 1e-6f);
            light.intensity = strength;
            light.color = new Color(sun.color[0] / strength, sun.color[1] / strength, sun.color[2] / strength, 1).gamma;
            RenderSettings.ambientMode = UnityEngine.Rendering.AmbientMode.Flat;
            RenderSettings.ambientLight = new Color(sun.sky_color[0], sun.sky_color[1], sun.sky_color[2], 1).gamma;
        }

        void OnEnable()
        {
            if (lightsScene && plan?.sun?.direction?.Length == 3 && RenderSettings.sun != null)
                LightScene(plan.sun, RenderSettings.sun);
            if (ground != null && ground.gameObject.activeSelf)
                StartLoading();
        }

        void StartLoading()
        {
            Error = null;
            if (streamedTargets.Length == 0 || streams.Count > 0)
                return;
            bool playing = Application.IsPlaying(gameObject);
            chosen = playing ? Math.Max(0, Array.FindIndex(streamedTargets, Textures.DeviceReads)) : 0;
            foreach (Binding binding in plan.TexturesOf(streamedTargets[chosen]))
                streams[binding] = TextureStream.Acquire(binding, folder);
            streaming = true;
            if (playing)
                return;
            foreach (TextureStream stream in streams.Values)
                while (!stream.Done)
                    stream.Step();
            Update();
        }

        void Update()
        {
            if (!streaming)
                return;
            TextureStream next = streams.Values.FirstOrDefault(stream => !stream.Done);
            if (next != null)
            {
                next.StepOnce();
                return;
            }
            streaming = false;
            Error = streams.Values.Select(stream => stream.Error).FirstOrDefault(each => each != null);
            if (Error != null)
            {
                Debug.LogError(Error, this);
                failed.Invoke(Error);
                return;
            }
            for (int number = 0; number < parts.Length; number++)
                Show(plan.tiles[number], parts[number]);
            shown = true;
            if (distant != null)
                distant.SetActive(false);
            if (Application.IsPlaying(gameObject))
                loaded.Invoke();
        }

        void OnDisable()
        {
            foreach (Parts tile in shown ? parts : new Parts[0])
            {
                if (copies.Count > 0)
                    Assign(tile, tile.near, tile.far, tile.kinds.Select(kind => kind.material).ToArray());
                else
                    Override(tile, new MaterialPropertyBlock());
            }
            copies.ForEach(Textures.Destroy);
            copies.Clear();
            foreach (TextureStream stream in streams.Values)
                stream.Release();
            streams.Clear();
            streaming = shown = false;
        }

        void Show(Tile tile, Parts made)
        {
            Binding[] bindings = plan.textures.Concat(tile.textures).Where(streams.ContainsKey).ToArray();
            if (Application.IsPlaying(gameObject))
            {
                Material near = Copy(made.near, streamedShaders[chosen], bindings);
                Material[] kinds = made.kinds.Select((kind, number) =>
                    Copy(kind.material, streamedKindShaders[chosen * made.kinds.Length + number], bindings)).ToArray();
                Assign(made, near, made.far != null ? Copy(made.far, made.far.shader, bindings) : null, kinds);
                return;
            }
            // While editing: a property block is never saved with the scene. It would stop SRP batching in a game.
            var block = new MaterialPropertyBlock();
            foreach (Binding binding in bindings)
                block.SetTexture(binding.name, streams[binding].Texture);
            Override(made, block);
        }

        static void Override(Parts tile, MaterialPropertyBlock block)
        {
            var all = tile.nearRenderers.Concat(tile.farRenderers).Concat(tile.kinds.SelectMany(kind => kind.renderers));
            foreach (Renderer chunk in all.Where(each => each != null))
                chunk.SetPropertyBlock(block.isEmpty ? null : block);
#if TS_TERRAIN_MODULE
            if (tile.terrain != null)
                tile.terrain.SetSplatMaterialPropertyBlock(block);
#endif
        }

        Material Copy(Material original, Shader shader, Binding[] bindings)
        {
            var copy = new Material(original) { shader = shader };
            foreach (Binding binding in bindings)
                copy.SetTexture(binding.name, streams[binding].Texture);
            copies.Add(copy);
            return copy;
        }

        // A scene may have removed chunks, and on unloading destroys them in any order.
        static void Assign(Parts tile, Material near, Material far, Material[] kinds)
        {
            for (int number = 0; number < kinds.Length; number++)
                foreach (Renderer chunk in tile.kinds[number].renderers.Where(each => each != null))
                    chunk.sharedMaterial = kinds[number];
            foreach (Renderer chunk in tile.nearRenderers.Where(each => each != null))
                chunk.sharedMaterial = near;
            foreach (Renderer chunk in tile.farRenderers.Where(each => each != null))
                chunk.sharedMaterial = far;
#if TS_TERRAIN_MODULE
            if (tile.terrain != null)
                tile.terrain.materialTemplate = near;
#endif
        }
    }
}
