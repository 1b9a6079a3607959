"""What an export writes."""

from dataclasses import dataclass

from ...base.limits import PHONE_TRIANGLES
from ...errors import TerrainError
from .schema import Checked, setting

TARGETS = ("android", "android-etc2", "ios", "ios-pvrtc", "raw", "desktop")
ENGINES = ("generic", "unity", "godot", "three")
ASTC_BLOCKS = ("auto", "4x4", "5x5", "6x6", "8x8", "10x10", "12x12")
EFFORTS = ("fastest", "fast", "medium", "thorough", "exhaustive")


@dataclass(frozen=True)
class ExportSettings(Checked):
    slots: int = setting(
        3,
        "Layers that one pixel can show. Each costs one fetch per array. Auto takes the fewest that will do",
        low=2,
        high=4,
        takes_auto=True,
    )
    layer_size: int = setting(512, "Side of each layer's textures in pixels, a power of two", low=8, high=4096)
    normals: bool = setting(True, "Ship normal maps and roughness")
    mips: bool = setting(True, "Ship mips of the layer textures")
    control_mips: bool = setting(False, "Ship mips of the control maps, each level solved on its own")
    keep_unused: bool = setting(False, "Ship layers that have no weight anywhere")
    targets: tuple[str, ...] = setting(("android",), "Texture formats to write", choices=TARGETS)
    engine: str = setting("generic", "The engine to write a ready folder for", choices=ENGINES)
    albedo_block: str = setting("auto", "ASTC block size of the albedo array; auto is 8x8", choices=ASTC_BLOCKS)
    normal_block: str = setting("auto", "ASTC block size of the normal array", choices=ASTC_BLOCKS)
    effort: str = setting("medium", "How long the encoder searches", choices=EFFORTS)
    color_map: int = setting(
        -1, "Side in pixels of the colour map that far ground shows; -1 is automatic, and 0 is none", low=-1, high=4096
    )
    id_map: bool = setting(False, "Write a map of the dominant layer's id, for gameplay", label="Layer Id Map")
    classic: bool = setting(False, "Also write RGBA weight maps, PNG layers and the all-layers shader")
    triangles: int = setting(PHONE_TRIANGLES, "The most triangles that a terrain ships; 0 ships every one", low=0)
    tiles: tuple[int, int] = setting((1, 1), "Tiles along X and Y, sharing one set of arrays", low=1, high=64)
    max_fetches: int = setting(0, "Fail above this many fetches per pixel; 0 for no budget", low=0)
    max_memory: float = setting(0.0, "Fail above this many MiB of GPU memory; 0 for no budget", low=0)
    max_download: float = setting(0.0, "Fail above this many MiB of deflated files; 0 for no budget", low=0)
    max_total_memory: float = setting(
        0.0, "Fail above this many MiB of textures, meshes, plants and colliders; 0 for no budget", low=0
    )
    max_lost: float = setting(100.0, "Fail when more than this percentage of the weight is lost", low=0, high=100)
    unreal: bool = setting(False, "Also write the heightmap and weights that Unreal's Landscape imports")
    heightmap_side: int = setting(0, "Heights along a tile's longer side; 0 keeps the terrain's", low=0, high=4097)
    mesh_lods: int = setting(3, "The most lower-detail meshes that a chunk gets", low=0, high=3, label="Mesh LODs")
    density_maps: bool = setting(False, "Write each layer's weight as a grey picture, for scattering")
    full_material: bool = setting(False, "Use the engine's physically based material, which costs about twice as much")
    plant_triangles: int = setting(
        PHONE_TRIANGLES, "Draw distances shrink until no place shows more triangles of plants; 0 shrinks none", low=0
    )
    max_plant_triangles: int = setting(0, "Fail above this many triangles of plants in view; 0 for no budget", low=0)
    max_plant_draw_calls: int = setting(0, "Fail above this many draw calls of plants; 0 for no budget", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.targets:
            raise TerrainError("targets must name at least one target")
        if self.heightmap_side == 1:
            raise TerrainError("heightmap_side must be 0 or at least 2, not 1")
        if 0 < self.color_map < 8:
            raise TerrainError(f"color_map must be -1, 0 or at least 8, not {self.color_map}")
        for name in "layer_size", "color_map":
            if (size := getattr(self, name)) > 0 and size & (size - 1):
                raise TerrainError(f"{name} must be a power of two, not {size}")
