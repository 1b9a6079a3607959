// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.Networking;

namespace TerrainSplat
{
    /// <summary>A texture that loads a step at a time, shared by every terrain that uses the same file.</summary>
    sealed class TextureStream
    {
        static readonly Dictionary<string, TextureStream> open = new Dictionary<string, TextureStream>();

        public Texture Texture { get; private set; }
        public bool Done { get; private set; }
        public string Error { get; private set; }

        string key;
        int users;
        int lastFrame = -1;
        IEnumerator steps;
        UnityWebRequest request;

        public static TextureStream Acquire(Binding binding, string folder)
        {
            string key = binding.checksum + binding.filter + binding.wrap;
            if (!open.ContainsKey(key))
            {
                var stream = new TextureStream { key = key };
                stream.steps = stream.Load(binding, folder);
                open[key] = stream;
            }
            open[key].users++;
            return open[key];
        }

        public void Release()
        {
            if (--users > 0)
                return;
            open.Remove(key);
            request?.Dispose();
            Textures.Destroy(Texture);
        }

        /// <summary>However many terrains ask, it takes one step a frame.</summary>
        public void StepOnce()
        {
            if (lastFrame != Time.frameCount)
                Step();
            lastFrame = Time.frameCount;
        }

        public void Step()
        {
            try
            {
                Done = !steps.MoveNext();
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException)
            {
                Error = error.Message;
                Done = true;
            }
        }

        IEnumerator Load(Binding binding, string folder)
        {
            byte[] bytes;
            if (Application.isEditor)
                bytes = File.ReadAllBytes(Path.Combine(folder, binding.file));
            else
            {
                // On Android this lies inside the package, where only a web request reaches.
                string path = Application.streamingAssetsPath + "/" + binding.StreamingPath;
                request = UnityWebRequest.Get(path.Contains("://") ? path : new Uri(path).AbsoluteUri);
                request.SendWebRequest();
                while (!request.isDone)
                    yield return null;
                if (request.result != UnityWebRequest.Result.Success)
                    throw new IOException(binding.file + " did not load from " + path + ": " + request.error);
                bytes = request.downloadHandler.data;
                request.Dispose();
                request = null;
            }
            var file = new Ktx2File(bytes, binding.file);
            Texture = binding.array
                ? (Texture)Textures.EmptyArray(file)
                : Textures.Picture(file, 0, binding.filter, binding.wrap);
            Texture.hideFlags = HideFlags.DontSave;
            if (binding.array)
            {
                for (IEnumerator filling = Textures.Fill((Texture2DArray)Texture, file); filling.MoveNext();)
                    yield return null;
            }
            else
                ((Texture2D)Texture).Apply(false, true);
        }
    }
}
