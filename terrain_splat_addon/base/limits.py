"""Stated limits. Larger input is refused before anything is allocated for it."""

from ..errors import TerrainError

MAX_LAYERS = 256
MIN_TINT_SIZE, MAX_TINT_SIZE = 8, 2048
MAX_STAGES = 8
# This limit is for each layer.
MAX_RULES = 16
# These limit a rule's own line, and the outline that one rule follows.
MAX_POINTS = 100_000
MAX_SEGMENTS = 1_000_000
MIN_CONTROL_SIZE = 2
MAX_CONTROL_SIZE = 4097
# A million vertices is what Blender still sculpts and draws at ease.
MAX_MESH_SIDE = 1025
MAX_SET_TILES = 256
# Many phones load no larger texture.
PHONE_TEXTURE_SIZE = 4096
MAX_SOURCE_SIZE = 16384
# This counts all the tiles of one terrain together.
MAX_HEIGHTS = (MAX_SOURCE_SIZE + 1) ** 2
# This counts all targets together, since an export is put together in memory.
MAX_ARRAY_BYTES = 4 << 30
# This limits a mesh that is made from heights.
MAX_TRIANGLES = 1 << 22
# This is the default budget. Beyond it, a phone spends more on the mesh than on the shader.
PHONE_TRIANGLES = 300_000
# This is the budget for plants, as seen from any one place.
PHONE_DRAW_CALLS = 60
# A metre covers this many pixels from a metre away, on a screen of 1080 pixels and 60 degrees.
PIXELS_A_METRE = 935
# This counts the plants and props of a whole level.
MAX_INSTANCES = 4_000_000


def check_control_size(width: int, height: int, subject: str) -> None:
    """Refuse a control map size outside the limits, naming `subject` as its origin."""
    if min(width, height) < MIN_CONTROL_SIZE or max(width, height) > MAX_CONTROL_SIZE:
        raise TerrainError(
            f"{subject}: control maps of {width} x {height} texels are not possible; "
            f"each side must be {MIN_CONTROL_SIZE} to {MAX_CONTROL_SIZE}"
        )


def check_tint_size(size: int) -> None:
    if not MIN_TINT_SIZE <= size <= MAX_TINT_SIZE or size & (size - 1):
        raise TerrainError(f"tint_size must be a power of two from {MIN_TINT_SIZE} to {MAX_TINT_SIZE}, not {size}")
