// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace TerrainSplat
{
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
            public Terrain terrain;
            public byte[] ids;
        }

        [Tooltip("Called when streamed layers are all on the GPU.")]
        public UnityEvent loaded = new UnityEvent();

        // The importer sets these.
        [HideInInspector] public Plan plan;
        [HideInInspector] public Parts[] parts;
        [HideInInspector] public Transform ground;
        [HideInInspector] public string folder;
        // Best first, each with its shader. There are none when the layers come with the scene.
        [HideInInspector] public Target[] streamedTargets = new Target[0];
        [HideInInspector] public Shader[] streamedShaders = new Shader[0];

        readonly Dictionary<Binding, TextureStream> streams = new Dictionary<Binding, TextureStream>();
        readonly List<Material> copies = new List<Material>();
        int chosen;
        bool streaming, shown;

        public bool IsLoaded => shown || streamedTargets.Length == 0;

        /// <summary>The id of the heaviest layer under a point; -1 off the terrain or with no id map.</summary>
        public int LayerIdAt(Vector3 worldPoint)
        {
            Vector3 at = ground.InverseTransformPoint(worldPoint);
            for (int number = 0; number < parts.Length; number++)
            {
                Tile tile = plan.tiles[number];
                byte[] ids = parts[number].ids;
                float across = (at.x - tile.min[0]) / (tile.max[0] - tile.min[0]);
                float down = (tile.max[1] - at.z) / (tile.max[1] - tile.min[1]);
                if (ids.Length > 0 && across >= 0 && across <= 1 && down >= 0 && down <= 1)
                {
                    int width = tile.ids.width, height = tile.ids.height;
                    int texel = (int)(down * (height - 1) + 0.5f) * width + (int)(across * (width - 1) + 0.5f);
                    return ids.Length == width * height ? ids[texel] : BitConverter.ToUInt16(ids, 2 * texel);
                }
            }
            return -1;
        }

        /// <summary>The name of the layer with that permanent id, or null.</summary>
        public string LayerName(int id) => plan.layers.FirstOrDefault(layer => layer.id == id)?.name;

        void OnEnable()
        {
            if (streamedTargets.Length == 0)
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
            string error = streams.Values.Select(stream => stream.Error).FirstOrDefault(each => each != null);
            if (error != null)
            {
                Debug.LogError(error, this);
                return;
            }
            for (int number = 0; number < parts.Length; number++)
                Show(plan.tiles[number], parts[number]);
            shown = true;
            if (Application.IsPlaying(gameObject))
                loaded.Invoke();
        }

        void OnDisable()
        {
            foreach (Parts tile in shown ? parts : new Parts[0])
            {
                if (copies.Count > 0)
                    Assign(tile, tile.near, tile.far);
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
                Assign(made, near, made.far != null ? Copy(made.far, made.far.shader, bindings) : null);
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
            foreach (Renderer chunk in tile.nearRenderers.Concat(tile.farRenderers).Where(each => each != null))
                chunk.SetPropertyBlock(block.isEmpty ? null : block);
            if (tile.terrain != null)
                tile.terrain.SetSplatMaterialPropertyBlock(block);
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
        static void Assign(Parts tile, Material near, Material far)
        {
            foreach (Renderer chunk in tile.nearRenderers.Where(each => each != null))
                chunk.sharedMaterial = near;
            foreach (Renderer chunk in tile.farRenderers.Where(each => each != null))
                chunk.sharedMaterial = far;
            if (tile.terrain != null)
                tile.terrain.materialTemplate = near;
        }
    }
}
