"""Which pixel format and channel layout each target uses. docs/textures.md has the measurements behind them."""

from ...pictures.codecs.formats import PixelFormat, format_named
from ...terrain.model.export_settings import ExportSettings

CODECS = {
    "android": "astc",
    "ios": "astc",
    "android-etc2": "etc2",
    "ios-pvrtc": "pvrtc",
    "raw": "raw",
    "desktop": "bc7",
}
NORMAL_LAYOUTS = {"astc": "xyr1", "etc2": "xxry", "pvrtc": "xyr1", "raw": "xyr1", "bc7": "xxry"}
AUTO_ALBEDO_BLOCK = "8x8"
AUTO_NORMAL_BLOCK = "6x6"
# Godot has no 6x6 blocks.
AUTO_NORMAL_BLOCK_IN_GODOT = "8x8"


def color_format(target: str, settings: ExportSettings, *, srgb: bool, alpha: bool) -> PixelFormat:
    """Return the format of the albedo array and of single pictures."""
    block = AUTO_ALBEDO_BLOCK if settings.albedo_block == "auto" else settings.albedo_block
    return _format(target, block, srgb=srgb, alpha=alpha)


def normal_format(target: str, settings: ExportSettings) -> PixelFormat:
    auto = AUTO_NORMAL_BLOCK_IN_GODOT if settings.engine == "godot" else AUTO_NORMAL_BLOCK
    block = auto if settings.normal_block == "auto" else settings.normal_block
    return _format(target, block, srgb=False, alpha=normal_layout(target)[3] != "1")


def normal_layout(target: str) -> str:
    """Return what R, G, B and A hold: x, y, r for roughness, or a constant 1."""
    return NORMAL_LAYOUTS[CODECS[target]]


def _format(target: str, astc_block: str, *, srgb: bool, alpha: bool) -> PixelFormat:
    names = {
        "astc": f"astc_{astc_block}",
        "etc2": "etc2_rgba" if alpha else "etc2_rgb",
        "pvrtc": "pvrtc_4bpp",
        "raw": "rgba8",
        "bc7": "bc7",
    }
    return format_named(names[CODECS[target]], srgb=srgb)
