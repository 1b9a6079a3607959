// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat
{
    using System;
    using System.Collections.Generic;
    using UnityEngine;

    /// <summary>One terrain's instances of one kind. They stay packed until a cell is wanted.</summary>
    [PreferBinarySerialization]
    public sealed class PlantGrid : ScriptableObject
    {
        /// <summary>Its box holds the origins, in the file's axes.</summary>
        public struct Cell
        {
            public int number, first, count;
            public Vector3 min, max;
            public float distance;
            /// <summary>It differs from cell to cell, so that those with a single plant are thinned too.</summary>
            public double offset;
        }

        /// <summary>The two vectors are those that the shader describes.</summary>
        public struct Instance
        {
            /// <summary>From the mesh to the terrain, both in Unity's axes.</summary>
            public Matrix4x4 matrix;
            public Vector4 ground, foot;
        }

        const int CellBytes = 16;

        // The importer sets these. The terrains of a level have the same `sharedName` for one kind.
        [HideInInspector] public PlantKind kind;
        [HideInInspector] public string sharedName;
        [HideInInspector] public byte[] bytes;
        [HideInInspector] public Vector4 bakedSun;
        // By chunk.
        [HideInInspector] public Mesh[] meshes;
        [HideInInspector] public int[] triangles;
        [HideInInspector] public Material[] materials;

        public bool IsWhole => bytes.Length >= (long)kind.columns * kind.rows * CellBytes + (long)kind.count * kind.stride;

        /// <summary>Adds to `found` the cells with instances whose boxes lie within `reach` of a point.</summary>
        public void FindNear(Vector3 point, float reach, List<Cell> found)
        {
            float size = kind.cell_size;
            int left = Line(point.x - reach, kind.first_column, kind.columns);
            int right = Line(point.x + reach + size, kind.first_column, kind.columns);
            int top = Line(point.z - reach, kind.first_row, kind.rows);
            int bottom = Line(point.z + reach + size, kind.first_row, kind.rows);
            for (int row = top; row < bottom; row++)
                for (int column = left; column < right; column++)
                {
                    var cell = new Cell { number = row * kind.columns + column };
                    int at = cell.number * CellBytes;
                    cell.first = BitConverter.ToInt32(bytes, at);
                    cell.count = BitConverter.ToInt32(bytes, at + 4);
                    if (cell.count == 0)
                        continue;
                    double mixed = 0.754878 * (kind.first_column + column) + 0.56984 * (kind.first_row + row);
                    cell.offset = mixed - Math.Floor(mixed);
                    cell.min = new Vector3((kind.first_column + column) * size, Float(at, 2), (kind.first_row + row) * size);
                    cell.max = new Vector3(cell.min.x + size, Float(at, 3), cell.min.z + size);
                    cell.distance = (Vector3.Min(Vector3.Max(point, cell.min), cell.max) - point).magnitude;
                    if (cell.distance < reach)
                        found.Add(cell);
                }
        }

        public Instance[] Unpack(Cell cell)
        {
            var instances = new Instance[cell.count];
            int start = kind.columns * kind.rows * CellBytes + cell.first * kind.stride;
            for (int number = 0; number < cell.count; number++)
            {
                int at = start + number * kind.stride;
                Instance instance = kind.exact ? Exact(at) : Packed(at, cell);
                instance.matrix = FlipZ * instance.matrix * FlipZ;
                instance.ground.w = (float)((number + cell.offset) / cell.count);
                instances[number] = instance;
            }
            return instances;
        }

        /// <summary>Between the file's axes and Unity's, either way.</summary>
        public static readonly Matrix4x4 FlipZ = Matrix4x4.Scale(new Vector3(1, 1, -1));

        int Line(float place, int first, int count) => (int)Math.Min(Math.Max(place / kind.cell_size - first, 0), count);

        float Float(int at, int number) => BitConverter.ToSingle(bytes, at + 4 * number);

        float Share(int at) => BitConverter.ToUInt16(bytes, at) / 65535f;

        float Size(int at) =>
            kind.scale_range[0] * (float)Math.Pow(kind.scale_range[1] / kind.scale_range[0], bytes[at] / 255.0);

        static Vector4 Linear(float red, float green, float blue) => new Vector4(
            Mathf.GammaToLinearSpace(red), Mathf.GammaToLinearSpace(green), Mathf.GammaToLinearSpace(blue), 0);

        Instance Exact(int at)
        {
            Matrix4x4 matrix = Matrix4x4.identity;
            for (int number = 0; number < 12; number++)
                matrix[number / 4, number % 4] = Float(at, number);
            float light = (float)(32 * Math.Round(30 * Float(at, 12)) + Math.Round(30 * Float(at, 13)));
            return new Instance
            {
                matrix = matrix,
                ground = Linear(Float(at, 14), Float(at, 15), Float(at, 16)),
                foot = new Vector4(Float(at, 17), Float(at, 18), Float(at, 19), light),
            };
        }

        Instance Packed(int at, Cell cell)
        {
            var origin = new Vector3(
                Mathf.Lerp(cell.min.x, cell.max.x, Share(at)),
                Mathf.Lerp(cell.min.y, cell.max.y, Share(at + 2)),
                Mathf.Lerp(cell.min.z, cell.max.z, Share(at + 4)));
            float size = Size(at + 10);
            var sizes = kind.stretched ? new Vector3(size, Size(at + 12), Size(at + 13)) : new Vector3(size, size, size);
            var instance = new Instance
            {
                matrix = Matrix4x4.TRS(origin, Turn(BitConverter.ToUInt32(bytes, at + 6)), sizes),
                foot = new Vector4(0, 0, kind.ground_height, 64 * (bytes[at + 11] >> 4) + 2 * (bytes[at + 11] & 15)),
            };
            at += kind.stretched ? 14 : 12;
            if (kind.colored)
            {
                int color = BitConverter.ToUInt16(bytes, at);
                instance.ground = Linear((color >> 11) / 31f, (color >> 5 & 63) / 63f, (color & 31) / 31f);
                at += 2;
            }
            if (kind.sloped)
            {
                instance.foot.x = (sbyte)bytes[at] / 64f;
                instance.foot.y = (sbyte)bytes[at + 1] / 64f;
            }
            return instance;
        }

        static Quaternion Turn(uint bits)
        {
            const float step = 0.70710678f / 511;
            float a = ((int)(bits & 1023) - 511) * step;
            float b = ((int)(bits >> 10 & 1023) - 511) * step;
            float c = ((int)(bits >> 20 & 1023) - 511) * step;
            float largest = (float)Math.Sqrt(Math.Max(1 - a * a - b * b - c * c, 0));
            switch (bits >> 30)
            {
                case 0: return new Quaternion(largest, a, b, c);
                case 1: return new Quaternion(a, largest, b, c);
                case 2: return new Quaternion(a, b, largest, c);
                default: return new Quaternion(a, b, c, largest);
            }
        }
    }
}
