"""Write small recipes, export them, and read exports back without the product's own readers."""

import json
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe

# Most tests are about something else than the looks, and are simpler and quicker without them.
PLAIN_SHADING = {"anti_tiling": False, "cliffs": "off", "transition": 0.0, "distant_detail": 0.0}
PLAIN_LIGHT = {"occlusion": False}


class Ktx2(NamedTuple):
    vk_format: int
    width: int
    height: int
    layers: int
    levels: list

    def pixels(self, level=0):
        """An uncompressed 2D level as [row, column, channel]."""
        return np.frombuffer(self.levels[level], np.uint8).reshape(self.height >> level, self.width >> level, -1)


def read_ktx2(path):
    data = Path(path).read_bytes()
    vk_format, _, width, height, _, layers, _, count = struct.unpack_from("<8I", data, 12)
    spans = [struct.unpack_from("<2Q", data, 80 + 24 * level) for level in range(count)]
    return Ktx2(vk_format, width, height, layers, [data[start : start + length] for start, length in spans])


def read_manifest(folder):
    return json.loads((folder / "terrain.json").read_text("utf-8"))


def read_control(folder, control=None, level=0):
    """Each cell's layer positions [row, column, slot], and each texel's weights in 0..255."""
    control = control or read_manifest(folder)["control"]
    index = read_ktx2(folder / control["index_map"]).pixels(level)
    if control["index_bits"] == 4:
        index = np.stack([index >> 4, index & 15], -1).reshape(*index.shape[:2], -1)
    stored = read_ktx2(folder / control["weight_map"]).pixels(level)[..., : control["slots"] - 1].astype(int)
    return index[..., : control["slots"]], np.concatenate([stored, 255 - stored.sum(-1, keepdims=True)], -1)


def shipped_weights(folder, control=None, level=0):
    """What the export shows at each texel, as [row, column, position in the manifest's layers]."""
    index, weights = read_control(folder, control, level)
    manifest = read_manifest(folder)
    if "variants" in manifest:
        index = np.array([each["layer"] for each in manifest["variants"]])[index]
    dense = np.zeros((*index.shape[:2], len(manifest["layers"])))
    rows, columns = np.indices(index.shape[:2])
    for slot in range(index.shape[-1]):
        dense[rows, columns, index[..., slot]] += weights[..., slot] / 255
    return dense


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write_recipe(folder, layers, *, weights=None, ids=None, heights=None, shading=(), light=PLAIN_LIGHT, **keys):
    """A recipe from arrays: `weights` [row, column, layer] in 0..1, `ids` [row, column], `heights` in metres.

    A layer is a colour or a table. Any array in a table of `layers` or `stage` is saved as a picture. The shading is
    plain, but for the keys of `shading`. With `shading=None` the recipe says nothing of it, and `light` is alike.
    """
    folder.mkdir(parents=True, exist_ok=True)
    keys = {"name": "field", "size": [64, 64]} | keys
    if light is not None:
        keys["light"] = light
    if shading is not None and "library" not in keys:
        keys["shading"] = PLAIN_SHADING | dict(shading)
    elif shading:
        keys["shading"] = shading

    def saved(name, pixels):
        if not isinstance(pixels, np.ndarray):
            return pixels
        Image.fromarray(pixels).save(folder / f"{name}.png")
        return f"{name}.png"

    if weights is not None:
        padded = np.pad(np.rint(weights * 255).astype(np.uint8), ((0, 0), (0, 0), (0, -weights.shape[-1] % 4)))
        keys["splatmaps"] = [saved(f"splat{n}", padded[..., n : n + 4].copy()) for n in range(0, padded.shape[-1], 4)]
    if ids is not None:
        keys["id_map"] = saved("ids", ids.astype(np.uint8))
    if heights is not None:
        low, high = float(heights.min()), float(heights.max())
        keys["heightmap"] = saved("heights", np.rint((heights - low) / (high - low or 1) * 65535).astype(np.uint16))
        keys["height_range"] = [low, high]
    keys |= {key: saved(key, keys[key]) for key in ("holes", "tint_map", "wetness_map") if key in keys}
    tables = [
        {"name": f"layer{n}"} | ({"color": layer} if isinstance(layer, str) else layer)
        for n, layer in enumerate(layers)
    ]
    for kind, items in ("layer", tables), ("stage", keys.get("stage", [])):
        keys[kind] = [
            {key: saved(f"{kind}{n}_{key}", value) for key, value in item.items()} for n, item in enumerate(items)
        ]
    path = folder / "recipe.toml"
    path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in keys.items()), "utf-8")
    return path


def export_recipe(recipe, folder, **settings):
    """Export in this process, by default with small uncompressed layers, and return the report."""
    return export_snapshot(
        snapshot_recipe(parse_recipe(recipe)), folder, {"targets": "raw", "layer_size": 32} | settings
    )


def folder_bytes(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
