// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using UnityEngine;
    using UnityEngine.Events;

    /// <summary>The root of an imported level. It answers as the terrain at a point would.</summary>
    [DisallowMultipleComponent]
    public sealed class SplatLevel : MonoBehaviour
    {
        const float Mib = 1 << 20;
        // What is loaded counts as this much nearer, so that no terrain comes and goes at one line.
        const float Keep = 0.8f;
        const int FramesAChoice = 8;

        [Tooltip("Turn on only the terrains near this, and show the others coarsely. Empty turns all on.")]
        public Transform follow;

        [Tooltip("Metres within which a terrain is on in full, nearest first and as far as the budget allows.")]
        public float detailDistance = 200;

        [Tooltip("Metres within which the other terrains are shown coarsely.")]
        public float viewDistance = 4000;

        [Tooltip("MiB for the terrains that are on in full. The nearest is on even if it is over.")]
        public float memoryBudget = 128;

        [Tooltip("Called whenever all the terrains that are wanted have loaded or failed.")]
        public UnityEvent loaded = new UnityEvent();

        [Tooltip("Called with a message that names the file. The other terrains stay.")]
        public UnityEvent<string> failed = new UnityEvent<string>();

        // The importer sets these: the bytes that each terrain takes, and that they share.
        [HideInInspector] public SplatTerrain[] terrains = new SplatTerrain[0];
        [HideInInspector] public float[] ownBytes = new float[0];
        [HideInInspector] public float sharedBytes;

        readonly List<SplatTerrain> wanted = new List<SplatTerrain>();
        int frames;
        bool announced;

        public bool IsLoaded => wanted.All(each => each == null || each.IsLoaded || each.Error != null);

        /// <summary>The MiB that the terrains which are wanted take, by the export's figures.</summary>
        public float MemoryUsed { get; private set; }

        /// <summary>The loaded terrain at a world point, or null.</summary>
        public SplatTerrain TerrainAt(Vector3 worldPoint)
        {
            foreach (SplatTerrain terrain in terrains)
                if (terrain != null && terrain.IsLoadedAt(worldPoint))
                    return terrain;
            return null;
        }

        public bool IsLoadedAt(Vector3 worldPoint) => TerrainAt(worldPoint) != null;

        public float HeightAt(Vector3 worldPoint) => TerrainAt(worldPoint)?.HeightAt(worldPoint) ?? float.NaN;

        public Vector3 NormalAt(Vector3 worldPoint) => TerrainAt(worldPoint)?.NormalAt(worldPoint) ?? new Vector3();

        public bool IsHoleAt(Vector3 worldPoint) => TerrainAt(worldPoint)?.IsHoleAt(worldPoint) ?? false;

        public int LayerIdAt(Vector3 worldPoint) => TerrainAt(worldPoint)?.LayerIdAt(worldPoint) ?? -1;

        public int LayerWeightsAt(Vector3 worldPoint, LayerWeight[] found) =>
            TerrainAt(worldPoint)?.LayerWeightsAt(worldPoint, found) ?? 0;

        public string LayerName(int id) =>
            terrains.Where(each => each != null).Select(each => each.LayerName(id)).FirstOrDefault(name => name != null);

        void Awake()
        {
            foreach (SplatTerrain terrain in terrains.Where(each => each != null))
                terrain.failed.AddListener(failed.Invoke);
            Choose();
        }

        void Update()
        {
            if (frames++ % FramesAChoice == 0)
                Choose();
            // One terrain comes on at a time, nearest first.
            SplatTerrain next = wanted.Find(each => each != null && !each.IsLoaded && each.Error == null);
            if (next != null)
                next.SetDetail(true, true);
            if (next == null && !announced)
                loaded.Invoke();
            announced = next == null;
        }

        void Choose()
        {
            wanted.Clear();
            if (follow == null)
            {
                wanted.AddRange(terrains.Where(each => each != null));
                return;
            }
            Func<int, float> distanceOf = number =>
                terrains[number].DistanceTo(follow.position) * (terrains[number].IsLoaded ? Keep : 1);
            float used = sharedBytes;
            bool isFull = false;
            foreach (int number in Enumerable.Range(0, terrains.Length).Where(n => terrains[n] != null).OrderBy(distanceOf))
            {
                float bytes = number < ownBytes.Length ? ownBytes[number] : 0;
                isFull |= distanceOf(number) > detailDistance || (wanted.Count > 0 && used + bytes > memoryBudget * Mib);
                if (isFull)
                    terrains[number].SetDetail(false, distanceOf(number) <= viewDistance);
                else
                {
                    wanted.Add(terrains[number]);
                    used += bytes;
                }
            }
            MemoryUsed = used / Mib;
        }
    }
}
