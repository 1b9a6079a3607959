// Written by Terrain Splat. SPDX-License-Identifier: MIT
using System;
using System.IO;
using System.Linq;
using UnityEngine;

namespace TerrainSplat.Importing
{
    /// <summary>The heights of all tiles as one map, so that neighbours agree on their border's normals.</summary>
    sealed class HeightField
    {
        readonly ushort[,] words;
        readonly Tile first;
        readonly float cellX, cellZ;

        public HeightField(Plan plan, Func<string, byte[]> read)
        {
            first = plan.tiles[0];
            Tile last = plan.tiles.Last();
            int width = first.heights.width, height = first.heights.height;
            words = new ushort[Top(last) + height, Left(last) + width];
            cellX = (first.max[0] - first.min[0]) / (width - 1);
            cellZ = (first.max[1] - first.min[1]) / (height - 1);
            foreach (Tile tile in plan.tiles)
            {
                byte[] bytes = read(tile.heights.file);
                if (bytes.Length != 2 * width * height)
                    throw new InvalidDataException(tile.heights.file + " has the wrong size. Export again.");
                for (int row = 0; row < height; row++)
                {
                    int start = (Top(tile) + row) * words.GetLength(1) + Left(tile);
                    Buffer.BlockCopy(bytes, 2 * width * row, words, 2 * start, 2 * width);
                }
            }
        }

        public static int Top(Tile tile) => tile.row * (tile.heights.height - 1);

        public static int Left(Tile tile) => tile.column * (tile.heights.width - 1);

        public Vector3 Position(int row, int column)
        {
            float y = first.min[2] + (first.max[2] - first.min[2]) * words[row, column] / 65535f;
            return new Vector3(first.min[0] + cellX * column, y, first.max[1] - cellZ * row);
        }

        public Vector3 Normal(int row, int column)
        {
            int lastRow = words.GetLength(0) - 1, lastColumn = words.GetLength(1) - 1;
            Vector3 east = Position(row, Math.Min(column + 1, lastColumn)) - Position(row, Math.Max(column - 1, 0));
            Vector3 north = Position(Math.Max(row - 1, 0), column) - Position(Math.Min(row + 1, lastRow), column);
            return Vector3.Cross(north, east).normalized;
        }

        /// <summary>A Unity Terrain takes a square of 2^n + 1 heights from 0 to 1, from its -z edge.</summary>
        public TerrainData ToTerrainData(Tile tile)
        {
            int rows = tile.heights.height - 1, columns = tile.heights.width - 1;
            int cells = Mathf.Clamp(Mathf.NextPowerOfTwo(Math.Max(rows, columns)), 32, 4096);
            var heights = new float[cells + 1, cells + 1];
            for (int z = 0; z <= cells; z++)
                for (int x = 0; x <= cells; x++)
                    heights[z, x] = Between(
                        Top(tile) + (double)rows * (cells - z) / cells, Left(tile) + (double)columns * x / cells);
            // In this order: a change of resolution changes the size.
            var data = new TerrainData { heightmapResolution = cells + 1 };
            float rise = Math.Max(tile.max[2] - tile.min[2], 0.01f);
            data.size = new Vector3(tile.max[0] - tile.min[0], rise, tile.max[1] - tile.min[1]);
            data.SetHeights(0, 0, heights);
            return data;
        }

        float Between(double row, double column)
        {
            int top = Math.Min((int)row, words.GetLength(0) - 2), left = Math.Min((int)column, words.GetLength(1) - 2);
            float above = Mathf.Lerp(words[top, left], words[top, left + 1], (float)(column - left));
            float below = Mathf.Lerp(words[top + 1, left], words[top + 1, left + 1], (float)(column - left));
            return Mathf.Lerp(above, below, (float)(row - top)) / 65535f;
        }
    }
}
