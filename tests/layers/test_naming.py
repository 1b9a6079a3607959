from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.export.layers.naming import MaterialFiles, recognise_maps, recognise_with_strays
from tests.support.pictures import noise, save


def recognised(pattern, words):
    return recognise_maps(Path("download") / pattern.format(word) for word in words.split())


def test_an_ambientcg_download():
    maps = "_Color.jpg _NormalDX.jpg _NormalGL.jpg _Displacement.jpg _Roughness.jpg _AmbientOcclusion.jpg .usdc .mtlx"
    files = [Path(f"Ground054_2K-JPG{end}") for end in maps.split()]
    previews = [Path("Ground054.png"), Path("Ground054_PREVIEW.jpg"), Path("._Ground054_2K-JPG_Color.jpg")]
    assert recognise_maps(files + previews) == [
        MaterialFiles("Ground054", albedo=files[0], normal=files[2], height=files[3], roughness=files[4])
    ]


@pytest.mark.parametrize("name", ["aerial_rocks_02", "rough_plaster", "metal_plate", "rock_face_d", "dry_mud_rough"])
def test_a_poly_haven_download(name):
    (material,) = recognised(name + "_{}_4k.png", "diff nor_dx arm disp ao spec")
    assert (material.name, material.roughness_channel) == (name, "green")
    files = material.albedo, material.normal, material.roughness, material.height
    assert [path.stem for path in files] == [f"{name}_{word}_4k" for word in ("diff", "nor_dx", "arm", "disp")]
    (material,) = recognised(name + "_{}_4k.png", "diff nor_dx nor_gl arm rough")
    assert material.normal.stem == f"{name}_nor_gl_4k"
    assert (material.roughness.stem, material.roughness_channel) == (f"{name}_rough_4k", "auto")


@pytest.mark.parametrize(
    ("pattern", "words", "name"),
    [
        ("Moss{}.TGA", "BaseColor Normal Height Roughness", "Moss"),
        ("wet sand {}.png", "base_color normal_opengl height_map roughness", "wet sand"),
        ("T_Moss_{}.png", "D N H R", "T_Moss"),
        ("{}.jpg", "albedo normal displacement roughness", "download"),
    ],
)
def test_other_habits(pattern, words, name):
    (material,) = recognised(pattern, words)
    files = material.albedo, material.normal, material.height, material.roughness
    assert (material.name, [path.name for path in files]) == (name, [pattern.format(word) for word in words.split()])


@pytest.mark.parametrize(
    "names", ["grass sand", "rock_a rock_b rock_c rock_d", "snow_512 snow2", "stone_rough_01 stone_rough_02 metal_01"]
)
def test_plain_pictures_are_a_material_each(names):
    assert sorted(each.albedo.stem for each in recognised("{}.png", names)) == sorted(names.split())


def summary(material, pattern):
    """The name, then the word of each map's file with any channel, and a minus for gloss."""
    start, end = pattern.split("{}")
    parts = [material.name]
    for role in "albedo", "normal", "height", "roughness":
        path, channel = getattr(material, role), getattr(material, f"{role}_channel", "auto")
        word = path.name.removeprefix(start).removesuffix(end) if path else "none"
        parts.append(word if channel == "auto" else f"{word}:{channel}")
    return " ".join(parts) + ("-" if material.invert_roughness else "")


VENDORS = [
    (
        "Mud_{}_3K.jpg",
        "COL_VAR1 COL_VAR2 NRM16 DISP16 BUMP16 REFL GLOSS AO",
        "Mud_VAR1 COL_VAR1 NRM16 DISP16 GLOSS-, Mud_VAR2 COL_VAR2 NRM16 DISP16 GLOSS-",
    ),
    ("Mud_{}_HIRES.jpg", "COL_VAR1 NRM DISP ALPHAMASKED", "Mud COL_VAR1 NRM DISP none"),
    ("Mud_{}_2K_METALNESS.png", "COL NRM DISP ROUGHNESS METALNESS IDMAP", "Mud COL NRM DISP ROUGHNESS"),
    ("Mud_{}_HIRES_SPECULAR.png", "COL NRM DISP GLOSS REFL", "Mud COL NRM DISP GLOSS-"),
    (
        "Poliigon_Mud_7078_{}.jpg",
        "BaseColor Normal ORM Preview1 Metallic",
        "Poliigon_Mud_7078 BaseColor Normal none ORM:green",
    ),
    ("mud_{}_1k.png", "col_01 col_02 nor_gl rough", "mud_01 col_01 nor_gl none rough, mud_02 col_02 nor_gl none rough"),
    (
        "mud_02_{}_1k.png",
        "diff col1 nor_gl rough_ao",
        "mud_02 diff nor_gl none rough_ao:red, mud_02_1 col1 nor_gl none rough_ao:red",
    ),
    ("Metal009_2K_{}.jpg", "Color NormalGL Metalness Roughness", "Metal009 Color NormalGL none Roughness"),
    (
        "pjuu0_4K_{}.jpg",
        "Albedo AO Bump Cavity Displacement Fuzz Gloss Normal_LOD0 NormalBump Roughness Specular Translucency",
        "pjuu0 Albedo Normal_LOD0 Displacement Roughness",
    ),
    ("T_Mud_pjuu0_2K_{}.png", "D N ORDp", "T_Mud_pjuu0 D N ORDp:blue ORDp:green"),
    ("T_pjuu0_2K_{}.png", "B N H ORM", "T_pjuu0 B N H ORM:green"),
    ("T_Mud_{}.tga", "D N DpR", "T_Mud D N DpR:red DpR:green"),
    ("T_Mud_{}.tga", "BC N RMA", "T_Mud BC N none RMA:red"),
    ("T_Mud_{}.tga", "D_01 N_01 D_02 N_02", "T_Mud_01 D_01 N_01 none none, T_Mud_02 D_02 N_02 none none"),
    (
        "Mud_{}.png",
        "AlbedoTransparency MetallicSmoothness Normal",
        "Mud AlbedoTransparency Normal none MetallicSmoothness:alpha-",
    ),
    ("Mud_{}.png", "BaseColor OcclusionRoughnessMetallic", "Mud BaseColor none none OcclusionRoughnessMetallic:green"),
    ("Mud_{}.png", "BaseMap MaskMap Normal Emissive", "Mud BaseMap Normal none MaskMap:alpha-"),
    (
        "Mud_{}.png",
        "Base_Color Mixed_AO Normal_DirectX Normal_OpenGL Height",
        "Mud Base_Color Normal_OpenGL Height none",
    ),
    ("Mud_{}.1001.png", "BaseColor_sRGB Normal_Raw Roughness_Raw", "Mud BaseColor_sRGB Normal_Raw none Roughness_Raw"),
    ("mud_{}.png", "baseColor roughnessMetallic", "mud baseColor none none roughnessMetallic:green"),
    ("mud_{}.png", "albedo metallic_roughness specular_level", "mud albedo none none metallic_roughness:green"),
    ("rusty_metal_{}.png", "albedo roughness", "rusty_metal albedo none none roughness"),
    (
        "TexturesCom_Mud_3.2x3.2_1K_{}.tif",
        "albedo normal height ao",
        "TexturesCom_Mud_3.2x3.2 albedo normal height none",
    ),
    ("1K-mud_12-{}.jpg", "diffuse normal displacement ambientocclusion", "mud_12 diffuse normal displacement none"),
    ("dry-mud2_{}.png", "albedo Normal-ogl Height preview", "dry-mud2 albedo Normal-ogl Height none"),
    ("Mud_004_{}.jpg", "COLOR NORM DISP OCC ROUGH", "Mud_004 COLOR NORM DISP ROUGH"),
    ("Mud_01_2K_{}.png", "Base_Color Normal Ambient_Occlusion", "Mud_01 Base_Color Normal none none"),
    ("{}_mud.png", "diffuse normal ao", "mud diffuse normal none none"),
    ("mud_{}_1024x1024.png", "color normal smoothness", "mud color normal none smoothness-"),
]


@pytest.mark.parametrize(("pattern", "words", "expected"), VENDORS)
def test_vendors_and_export_presets(pattern, words, expected):
    materials, strays = recognise_with_strays(Path(pattern.format(word)) for word in words.split())
    assert ", ".join(summary(material, pattern) for material in materials) == expected
    assert not strays


def test_what_is_not_understood_beside_a_material_is_listed():
    known = "Mud_AlbedoTransparency.png", "Mud_OcclusionRoughnessMetallic.png", "NormalMap 1.png"
    others = "Material_1934.jpg", "Mud_Wetness.png", "other_normal.png"
    (material,), strays = recognise_with_strays(map(Path, known + others))
    assert (material.name, material.normal.name) == ("Mud", "NormalMap 1.png")
    assert sorted(path.name for path in strays) == list(others)
    assert recognise_with_strays([Path("Mud_Albedo.png"), Path("Mud_Wetness.png")]).strays == [Path("Mud_Wetness.png")]


def test_a_plain_picture_is_a_colour_map_where_others_are_too():
    materials = recognised("{}.png", "grass grass_normal grass_dry sand")
    assert [(each.name, bool(each.normal)) for each in materials] == [
        ("grass", True),
        ("grass_dry", False),
        ("sand", False),
    ]


def test_a_map_in_alpha_is_not_taken_from_a_picture_without(tmp_path):
    for channels, expected in (3, None), (4, tmp_path / "Mud_MaskMap.png"):
        save(tmp_path / "Mud_MaskMap.png", noise((4, 4, channels)))
        (material,) = recognise_maps([tmp_path / "Mud_BaseMap.png", tmp_path / "Mud_MaskMap.png"])
        assert material.roughness == expected


PIECES = "mud rock _ _ _ - . 1 01 2K col D B a normal GL rough metal ORM mask map VAR1 METALNESS preview é"


@given(
    st.lists(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=6).map("".join), max_size=6, unique=True)
)
def test_any_names_give_one_result_in_any_order(stems):
    paths = [Path("download") / f"{stem}.png" for stem in stems]
    materials, strays = found = recognise_with_strays(paths)
    assert recognise_with_strays(reversed(paths)) == found
    used = {path for each in materials for path in (each.albedo, each.normal, each.height, each.roughness)}
    assert not used & set(strays)
    assert all(each.name for each in materials)


def test_the_corpus_is_recognised(corpus):
    materials = recognise_maps(corpus.glob("materials/*/*"))
    assert len(materials) == 16
    used = {path for each in materials for path in (each.albedo, each.normal, each.height, each.roughness) if path}
    assert used == {path for path in corpus.glob("materials/*/*") if path.suffix != ".md"}
