"""Each method's fragment shader. Only this module and the GLSL beside it know how the exporter builds its own."""

from dataclasses import replace
from pathlib import Path

from terrain_splat_addon.export.shader import generic
from terrain_splat_addon.export.shader.features import Features

HERE = Path(__file__).parent


def features_of(manifest):
    return Features.of(manifest, manifest["targets"][0])


def with_slots(features, slots):
    return replace(features, slots=slots)


def indexed(features):
    return generic.fragment_shader(features)


def all_layers(features, hex_tiling=False, triplanar=False):
    """Plain, it is the classic shader that the exporter ships."""
    if not hex_tiling and not triplanar:
        return generic.classic_fragment_shader(features)
    steps = [
        f"{'CLIFF' if layer.cliff else 'FLAT'}({number}, {1 / layer.tile_size!r})"
        for number, layer in enumerate(features.layers)
    ]
    reads = [f"READ_MAP({number})" for number in range(map_count(features))]
    defines = {"EVERY_LAYER": " ".join(steps), "READ_MAPS": " ".join(reads)}
    return _rival(features, "all_layers.glsl", defines, hex_tiling, triplanar)


def best_in_shader(features, gpu_mips, hex_tiling=False, triplanar=False):
    reads = [f"READ_MAP({'rankFour' if n else 'rankFirstFour'}, {n})" for n in range(map_count(features))]
    defines = {"READ_MAPS": " ".join(reads), "GPU_MIPS": int(gpu_mips)}
    return _rival(features, "best_in_shader.glsl", defines, hex_tiling, triplanar)


def four_corners(features, agree):
    return _rival(features, "four_corners.glsl", {"CORNERS_AGREE": int(agree)})


def map_count(features):
    return -(-len(features.layers) // 4)


def _rival(features, file, defines, hex_tiling=False, triplanar=False):
    """The shipped shader with another blend. Its layers may differ only in tile size, and as cliffs if `triplanar`."""
    assert triplanar == any(layer.cliff for layer in features.layers)
    defines = defines | {"HEX_TILING": int(hex_tiling), "TRIPLANAR": int(triplanar)}
    cliffs = [f"layer == {number}" for number, layer in enumerate(features.layers) if layer.cliff]
    defines["IS_CLIFF(layer)"] = f"({' || '.join(cliffs) or 'false'})"
    lines = [f"#define {name} {value}" for name, value in defines.items()]
    files = [(HERE / name).read_text("utf-8") for name in ("common.glsl", file, "laying.glsl")]
    return generic.fragment_shader(features, "\n".join(lines + files))
