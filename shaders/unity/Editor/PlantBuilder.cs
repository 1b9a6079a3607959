// Written by Terrain Splat. SPDX-License-Identifier: MIT
namespace TerrainSplat.Importing
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using System.Text;
    using UnityEngine;
    using UnityEngine.Rendering;

    /// <summary>The part of an import that makes plants and props.</summary>
    sealed partial class PrefabBuilder
    {
        readonly Dictionary<string, Texture> plantTextures = new Dictionary<string, Texture>();

        void AddPlants(Transform ground)
        {
            var listed = JsonUtility.FromJson<PlantPlan>(Encoding.UTF8.GetString(Read(plan.plants)));
            Mesh[][] meshes = listed.models.Select(PlantMeshes).ToArray();
            var plants = ground.gameObject.AddComponent<SplatPlants>();
            plants.grids = listed.kinds
                .Select(kind => BuildGrid(kind, listed.models[kind.model], meshes[kind.model], ground.localScale.x < 0))
                .ToArray();
            PlantGrid[] solid = plants.grids.Where(grid => settings.colliders && grid.kind.collider.Length > 0).ToArray();
#if TS_PHYSICS_MODULE
            plants.colliders = solid.Length > 0;
            // These are in the prefab, where a navigation mesh can be baked around them.
            foreach (PlantGrid grid in solid.Where(each => each.kind.prop))
                new PlantColliders(grid, ground).Follow(new Vector3(0, 0, 0), float.PositiveInfinity);
#else
            if (solid.Length > 0)
                WarnOfModule("Physics", "there are no colliders");
#endif
        }

        Mesh[] PlantMeshes(PlantModel model)
        {
            var layout = new Tile { attributes = model.attributes };
            return Meshes.FromGltf(plan, layout, model.chunks, Read(model.file), null)
                .Select((mesh, number) => Keep($"Model {model.id} chunk {number}", mesh)).ToArray();
        }

        PlantGrid BuildGrid(PlantKind kind, PlantModel model, Mesh[] meshes, bool isMirrored)
        {
            PlantGrid grid = Keep($"Kind {kind.id}", ScriptableObject.CreateInstance<PlantGrid>());
            grid.kind = kind;
            grid.bytes = Read(kind.file);
            if (!grid.IsWhole)
                throw new InvalidDataException(kind.file + " is cut short. Export the terrain again.");
            Material[] materials = model.materials
                .Select((each, number) => Keep($"Kind {kind.id} material {number}", PlantMaterialOf(kind, each, isMirrored)))
                .ToArray();
            grid.meshes = meshes;
            grid.triangles = model.chunks.Select(chunk => chunk.triangles).ToArray();
            grid.materials = model.chunks.Select(chunk => materials[chunk.material]).ToArray();
            grid.bakedSun = BakedSun();
            // Ids are unique only within a level.
            grid.sharedName = string.Join(" ", kind.id, model.id, kind.prop, kind.distance, kind.sway, kind.ground_color,
                kind.foot_blend, kind.shadow, grid.bakedSun.x, grid.bakedSun.y, grid.bakedSun.z,
                string.Join(" ", kind.lods.Select(lod => lod.distance)));
            return grid;
        }

        // The way to the sun in the axes of plants.json, or zero.
        Vector4 BakedSun()
        {
            float[] way = plan.sun?.direction?.Length == 3 ? plan.sun.direction : new float[3];
            Func<int, float> along = axis => way.Select((part, row) => part * plan.placement[4 * row + axis]).Sum();
            return new Vector4(along(0), along(2), -along(1), 0);
        }

        Material PlantMaterialOf(PlantKind kind, PlantMaterial source, bool isMirrored)
        {
            var material = new Material(Asset<Shader>("plants.shader")) { enableInstancing = true };
            PlantTexture[] own = source.textures.Where(each => each.target == targets[0].name).ToArray();
            foreach (PlantTexture texture in own)
                material.SetTexture("ts_" + texture.name, PlantTextureOf(texture));
            var features = new Dictionary<string, bool>
            {
                ["TS_SWAY"] = kind.sway > 0,
                ["TS_GROUNDED"] = kind.ground_color > 0 || kind.foot_blend > 0,
                ["TS_GLOSSY"] = source.roughness < 0.4f,
                ["TS_ALBEDO_MAP"] = own.Any(each => each.name == "albedo"),
                ["TS_NORMAL_TEXTURE"] = own.Any(each => each.name == "normal"),
                ["TS_EMISSION_MAP"] = own.Any(each => each.name == "emission"),
                ["TS_CUTOUT"] = source.alpha == "cutout",
            };
            foreach (string name in features.Keys.Where(each => features[each]))
                material.EnableKeyword(name);
            float[] color = source.color;
            float[] emission = source.emission;
            material.SetVector("ts_color", new Vector4(color[0], color[1], color[2], color[3]));
            material.SetVector("ts_emission_color", new Vector4(emission[0], emission[1], emission[2], 0));
            material.SetVector("ts_look", new Vector4(kind.ground_color, kind.foot_blend, source.roughness, source.cutoff));
            // Unity turns the faces round for a mirrored renderer, but not for instances.
            material.SetFloat("ts_facing", isMirrored ? -1 : 1);
            material.SetFloat("ts_cull", (int)(source.double_sided ? CullMode.Off : isMirrored ? CullMode.Front : CullMode.Back));
            bool isBlended = source.alpha == "blend";
            material.SetFloat("ts_source_blend", (int)(isBlended ? BlendMode.SrcAlpha : BlendMode.One));
            material.SetFloat("ts_target_blend", (int)(isBlended ? BlendMode.OneMinusSrcAlpha : BlendMode.Zero));
            material.SetFloat("ts_depth_write", isBlended ? 0 : 1);
            material.renderQueue = (int)(isBlended ? RenderQueue.Transparent
                : source.alpha == "cutout" ? RenderQueue.AlphaTest
                : RenderQueue.Geometry);
            return material;
        }

        // The imported picture repeats, and a level's terrains ship one copy of it.
        Texture PlantTextureOf(PlantTexture texture)
        {
            if (texture.wrap == "repeat")
                return Asset<Texture2D>(texture.file);
            string name = $"{texture.wrap} {Path.GetFileName(texture.file)}";
            if (!plantTextures.ContainsKey(name))
            {
                var file = new Ktx2File(Read(texture.file), texture.file);
                plantTextures[name] = Keep(name, SplatTextureImporter.Imported(file, "linear", texture.wrap));
            }
            return plantTextures[name];
        }
    }
}
