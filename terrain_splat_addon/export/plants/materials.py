"""A glTF material as the few figures and compressed textures that a phone draws with."""

import dataclasses
from typing import Any

import numpy as np

from ...base.cache import Cache
from ...pictures.codecs.encode import encode_texture
from ...pictures.codecs.formats import Texture
from ...pictures.images.color import Floats, has_alpha, rgba_planes, to_unit
from ...pictures.images.read import read_image
from ...pictures.images.resample import mip_chain, resize, resize_stored
from ...pictures.images.source import ImageSource
from ...terrain.model.export_settings import ExportSettings
from ...terrain.plants.parts import Part, Shape
from ..layers import colors
from ..layers.encoded import Encoded, cached
from ..layers.pictures import shipped_shape
from ..layers.targets import CODECS, color_format

_WRAPS = {33071: "clamp", 33648: "mirror", 10497: "repeat"}
# Larger ASTC blocks fray the edges of leaves, and blur normals.
_FINE_BLOCK = "4x4"
# A picture is cut out if no more than this share of it is half transparent.
_SOFT_SHARE = 0.35
_OPAQUE = 0.99
_LARGEST_SIDE = 1024


def texture_references(material: dict[str, Any]) -> dict[str, dict[str, Any]]:
    references = {
        "albedo": material.get("pbrMetallicRoughness", {}).get("baseColorTexture"),
        "normal": material.get("normalTexture"),
        "emission": material.get("emissiveTexture"),
    }
    return {name: reference for name, reference in references.items() if reference}


def material_entry(shape: Shape, part: Part) -> dict[str, Any]:
    """Return the entry of plants.json, without its textures."""
    material = shape.material_of(part)
    surface = material.get("pbrMetallicRoughness", {})
    roughness = surface.get("roughnessFactor", 1)
    metallic = surface.get("metallicFactor", 1)
    if reference := surface.get("metallicRoughnessTexture"):
        means = rgba_planes(read_image(shape.picture_of(reference)), False).mean(axis=(1, 2)).tolist()
        roughness *= means[1]
        metallic *= means[2]
    strength = material.get("extensions", {}).get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
    return {
        "name": material.get("name", ""),
        "color": [round(float(value), 5) for value in surface.get("baseColorFactor", [1] * 4)],
        "roughness": round(float(roughness), 3),
        "metallic": round(float(metallic), 3),
        "emission": [round(float(value * strength), 5) for value in material.get("emissiveFactor", [0] * 3)],
        "alpha": _alpha_mode(shape, part),
        "cutoff": float(material.get("alphaCutoff", 0.5)),
        "double_sided": material.get("doubleSided", False),
    }


def _alpha_mode(shape: Shape, part: Part) -> str:
    """Blender writes leaves as blended, and instances cannot be sorted for that. What hides nothing is opaque."""
    material = shape.material_of(part)
    mode = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}[material.get("alphaMode", "OPAQUE")]
    if mode == "opaque":
        return mode
    surface = material.get("pbrMetallicRoughness", {})
    alpha = np.float32(surface.get("baseColorFactor", [1] * 4)[3]) * np.ones(1)
    if "COLOR_0" in part.attributes:
        alpha *= part.attributes["COLOR_0"][:, 3].min()
    is_faded = alpha[0] < _OPAQUE
    if reference := surface.get("baseColorTexture"):
        pixels = read_image(shape.picture_of(reference))
        alpha = alpha * to_unit(pixels[..., -1]) if has_alpha(pixels) else alpha
    if alpha.min() >= _OPAQUE:
        return "opaque"
    is_soft = is_faded or np.mean(np.abs(alpha - 0.5) < 0.4) > _SOFT_SHARE
    return mode if is_soft else "cutout"


def wrap_of(shape: Shape, part: Part, reference: dict[str, Any]) -> str:
    """Leaves that never repeat their image are clamped, or far mips would fringe them with its opposite edge."""
    users = [each for each in shape.parts if each.material == part.material]
    if not shape.is_solid(part) and all(np.abs(uvs_of(shape, each) - 0.5).max() < 0.501 for each in users):
        return "clamp"
    texture = shape.gltf.document["textures"][reference["index"]]
    sampler = shape.gltf.document["samplers"][texture["sampler"]] if "sampler" in texture else {}
    return _WRAPS[sampler.get("wrapS", 10497)]


def uvs_of(shape: Shape, part: Part) -> Floats:
    """Return the coordinates of the material's first texture, with its transform applied."""
    reference: dict[str, Any] = next(iter(texture_references(shape.material_of(part)).values()), {})
    transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
    name = f"TEXCOORD_{transform.get('texCoord', reference.get('texCoord', 0))}"
    uvs = part.attributes.get(name, np.zeros((len(part.positions), 2)))
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    turned = uvs * transform.get("scale", 1) @ np.array([[cos, -sin], [sin, cos]])
    return (turned + transform.get("offset", 0)).astype(np.float32)


def encoded(
    picture: ImageSource,
    name: str,
    material: dict[str, Any],
    target: str,
    settings: ExportSettings,
    cache: Cache | None,
) -> Texture:
    """`name` is the texture's within `material`, which is an entry of plants.json."""
    alpha = material["alpha"] if name == "albedo" else "opaque"
    cutoff = material["cutoff"] / max(material["color"][3], 1e-3) if alpha == "cutout" else 0
    srgb = name != "normal"
    if settings.albedo_block == "auto" and (alpha == "cutout" or name == "normal"):
        settings = dataclasses.replace(settings, albedo_block=_FINE_BLOCK)
    pixel_format = color_format(target, settings, srgb=srgb, alpha=alpha != "opaque")
    largest = max(_LARGEST_SIDE, settings.layer_size)

    def planes_of(pixels: np.ndarray) -> Floats:
        planes = rgba_planes(pixels, srgb)
        if alpha == "opaque":
            planes[3] = 1
        # The colour of what is transparent must not leak into the mips.
        planes[:3] *= planes[3]
        return planes

    def encode() -> Encoded:
        pixels = read_image(picture)
        rows, columns = shipped_shape((pixels.shape[0], pixels.shape[1]), CODECS[target])
        planes = resize_stored(pixels, planes_of, (min(rows, largest), min(columns, largest)), wrap=False)
        mips = _unweighted(mip_chain(planes.clip(0, 1)))
        if cutoff and has_alpha(pixels):
            coverage = float(np.mean(to_unit(pixels[..., -1]) >= cutoff))
            for mip in mips:
                mip[3] = _with_coverage(mip[3], coverage, cutoff)
        packed = [colors.packed(mip, srgb=srgb) for mip in mips]
        return Encoded(encode_texture(packed, pixel_format, settings.effort), {})

    return cached(cache, pixel_format, ("plant", picture, alpha, cutoff, largest, settings.effort), encode).texture


def _unweighted(mips: list[Floats]) -> list[Floats]:
    """Divide the colours by alpha. A transparent pixel takes the next mip's colour, so edges get no dark fringe."""
    results: list[Floats] = []
    for mip in reversed(mips):
        around = resize(results[-1][:3], (mip.shape[1], mip.shape[2]), wrap=False).clip(0, 1) if results else 0
        color = np.where(mip[3] > 1e-3, mip[:3] / np.maximum(mip[3], 1e-3), around)
        results.append(np.concatenate([color, mip[3:]]).astype(np.float32))
    return results[::-1]


def _with_coverage(alpha: Floats, coverage: float, cutoff: float) -> Floats:
    """Scale alpha so that the same share of the pixels passes the cutoff as in the full picture."""
    count = max(round(coverage * alpha.size), 1)
    if not coverage or abs(np.count_nonzero(alpha >= cutoff) - count) <= 0.01 * count:
        return alpha
    # Fine patterns average to equal values, which only a little noise can tell apart.
    noise = np.random.default_rng(0).random(alpha.shape, np.float32)
    varied = alpha * (1 + 0.05 * noise)
    ordered = np.append(np.sort(varied.ravel())[::-1], 0)
    threshold = max((ordered[count - 1] + ordered[count]) / 2, 1e-3)
    scaled = varied * (cutoff / threshold)
    # The margin keeps the codec's error from moving pixels across the cutoff.
    return np.clip(scaled + np.where(varied >= threshold, 0.08, -0.08), 0, 1).astype(np.float32)
