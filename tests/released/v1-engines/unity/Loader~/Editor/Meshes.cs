// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

namespace TerrainSplat.Importing
{
    /// <summary>A tile's chunks, in Unity's axes and with clockwise fronts.</summary>
    static class Meshes
    {
        // Cells along a chunk's side. Its vertices then fit 16-bit indices.
        const int ChunkCells = 128;
        // Each holds two of the stages' UV maps.
        static readonly int[] Channels = { 0, 3, 4, 5 };

        /// <summary>The plan gives each chunk's place in the glTF file, whose z runs the other way.</summary>
        public static IEnumerable<Mesh> FromGltf(Plan plan, Tile tile, byte[] bytes)
        {
            var reader = new BinaryReader(new MemoryStream(bytes));
            Func<float> next = reader.ReadSingle;
            foreach (Chunk chunk in tile.chunks)
            {
                int count = chunk.vertices;
                reader.BaseStream.Position = chunk.offset;
                Vector3[] positions = Many(count, () => new Vector3(next(), next(), -next()));
                Vector3[] normals = Many(count, () => new Vector3(next(), next(), -next()));
                Vector2[][] maps = Many(plan.uv_maps, () => Many(count, () => new Vector2(next(), 1 - next())));
                Color[] colors = Many(plan.vertex_colors ? count : 0, () => new Color(next(), next(), next(), next()));
                int[] triangles = Many(3 * chunk.triangles, () => (int)reader.ReadUInt16());
                for (int corner = 0; corner < triangles.Length; corner += 3)
                    Array.Reverse(triangles, corner, 3);
                yield return Build(positions, normals, maps, colors, triangles);
            }
        }

        public static IEnumerable<Mesh> FromHeights(Plan plan, Tile tile, HeightField field)
        {
            int rows = tile.heights.height - 1, columns = tile.heights.width - 1;
            for (int top = 0; top < rows; top += ChunkCells)
                for (int left = 0; left < columns; left += ChunkCells)
                    yield return Patch(plan, field, HeightField.Top(tile) + top, HeightField.Left(tile) + left,
                        Math.Min(ChunkCells, rows - top), Math.Min(ChunkCells, columns - left));
        }

        static Mesh Patch(Plan plan, HeightField field, int top, int left, int rows, int columns)
        {
            var positions = new List<Vector3>();
            var normals = new List<Vector3>();
            var triangles = new List<int>();
            for (int row = 0; row <= rows; row++)
                for (int column = 0; column <= columns; column++)
                {
                    int above = positions.Count, below = above + columns + 1;
                    positions.Add(field.Position(top + row, left + column));
                    normals.Add(field.Normal(top + row, left + column));
                    if (row < rows && column < columns)
                        triangles.AddRange(new[] { above, above + 1, below, above + 1, below + 1, below });
                }
            // A heightmap has no UV maps or colours, so the terrain coordinate and white stand in.
            float[] rect = plan.vectors.First(vector => vector.name == "ts_terrain_rect").value;
            Vector2[][] maps = Many(plan.uv_maps, () => positions
                .Select(at => new Vector2((at.x - rect[0]) * rect[2], 1 - (rect[1] - at.z) * rect[3])).ToArray());
            Color[] colors = Many(plan.vertex_colors ? positions.Count : 0, () => Color.white);
            return Build(positions.ToArray(), normals.ToArray(), maps, colors, triangles.ToArray());
        }

        static Mesh Build(Vector3[] positions, Vector3[] normals, Vector2[][] maps, Color[] colors, int[] triangles)
        {
            var mesh = new Mesh { vertices = positions, normals = normals, triangles = triangles };
            if (colors.Length > 0)
                mesh.colors = colors;
            for (int number = 0; number < maps.Length; number += 2)
            {
                Vector2[] second = maps[Math.Min(number + 1, maps.Length - 1)];
                Vector4[] both = maps[number].Zip(second, (a, b) => new Vector4(a.x, a.y, b.x, b.y)).ToArray();
                mesh.SetUVs(Channels[number / 2], both);
            }
            // For lightmaps: the chunk from above.
            Vector3 low = mesh.bounds.min, size = mesh.bounds.size;
            float side = Math.Max(Math.Max(size.x, size.z), 1e-6f);
            mesh.uv2 = positions.Select(at => new Vector2((at.x - low.x) / side, (at.z - low.z) / side)).ToArray();
            return mesh;
        }

        static T[] Many<T>(int count, Func<T> make)
        {
            var items = new T[count];
            for (int number = 0; number < count; number++)
                items[number] = make();
            return items;
        }
    }
}
