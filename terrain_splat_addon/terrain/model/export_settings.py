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
        "Set how many layers one spot of ground can show. Fewer draw faster, and Auto takes the fewest that will do",
        low=2,
        high=4,
        takes_auto=True,
        label="Layers per Pixel",
    )
    layer_size: int = setting(
        512,
        "Set the side of each layer's textures in pixels, which must be a power of two",
        low=8,
        high=4096,
        label="Texture Size",
    )
    normals: bool = setting(
        True,
        "Export normal maps and roughness. Without them the ground is flatter and draws faster",
        label="Normal Maps",
    )
    mips: bool = setting(
        True, "Export mipmaps of the layers' textures, which keep distant ground from shimmering", label="Mipmaps"
    )
    control_mips: bool = setting(
        False, "Export mipmaps of the maps that say where each layer lies", label="Splat Map Mipmaps"
    )
    keep_unused: bool = setting(False, "Export layers that appear nowhere on the terrain", label="Keep Unused Layers")
    targets: tuple[str, ...] = setting(
        ("android",), "Choose the platforms to compress the textures for", choices=TARGETS, label="Platforms"
    )
    engine: str = setting("generic", "Choose the engine that the exported folder is made for", choices=ENGINES)
    albedo_block: str = setting(
        "auto",
        "Choose the ASTC block size of the albedo. Smaller blocks are sharper and take more memory. Auto is 8x8",
        choices=ASTC_BLOCKS,
        label="Albedo Blocks",
    )
    normal_block: str = setting(
        "auto",
        "Choose the ASTC block size of the normal maps. Smaller blocks are sharper and take more memory",
        choices=ASTC_BLOCKS,
        label="Normal Blocks",
    )
    effort: str = setting(
        "medium",
        "Choose how long compression takes. Longer gives slightly sharper textures of the same size",
        choices=EFFORTS,
        label="Compression Effort",
    )
    color_map: int = setting(
        -1,
        "Set the side in pixels of the colour map that distant ground shows; -1 is automatic, and 0 is none",
        low=-1,
        high=4096,
        label="Distant Map",
    )
    id_map: bool = setting(
        False, "Write a map of the strongest layer at each spot, for footsteps and other gameplay", label="Layer ID Map"
    )
    classic: bool = setting(
        False,
        "Write ordinary RGBA splat maps too, with PNG textures and a shader that reads every layer",
        label="RGBA Splat Maps",
    )
    triangles: int = setting(
        PHONE_TRIANGLES,
        "Simplify each terrain to at most this many triangles; 0 exports every one",
        low=0,
        label="Triangle Budget",
    )
    tiles: tuple[int, int] = setting(
        (1, 1), "Cut the terrain into this many tiles along X and Y, which share their textures", low=1, high=64
    )
    max_fetches: int = setting(
        0,
        "Refuse to export a ground shader with more texture samples per pixel than this; 0 sets no limit",
        low=0,
        label="Texture Samples",
    )
    max_memory: float = setting(
        0.0,
        "Refuse to export when the ground's textures take more MiB of GPU memory than this; 0 sets no limit",
        low=0,
        label="Textures (MiB)",
    )
    max_download: float = setting(
        0.0,
        "Refuse to export when the zipped files take more MiB than this; 0 sets no limit",
        low=0,
        label="Download (MiB)",
    )
    max_total_memory: float = setting(
        0.0,
        "Refuse to export when textures, meshes, plants and colliders take more MiB than this; 0 sets no limit",
        low=0,
        label="All Memory (MiB)",
    )
    max_lost: float = setting(
        100.0,
        "Refuse to export when more than this percentage of the paint is lost where too many layers overlap",
        low=0,
        high=100,
        label="Lost Paint (%)",
    )
    unreal: bool = setting(
        False, "Write the heightmap and the weight maps that Unreal's Landscape imports", label="Unreal Landscape"
    )
    heightmap_side: int = setting(
        0,
        "Set the number of heights along a tile's longer side; 0 keeps the terrain's",
        low=0,
        high=4097,
        label="Heights per Tile",
    )
    mesh_lods: int = setting(
        3,
        "Set how many simpler meshes each part of the ground may get, for the distance",
        low=0,
        high=3,
        label="Mesh LODs",
    )
    density_maps: bool = setting(False, "Write a grey image of where each layer lies, for the engine's own scattering")
    full_material: bool = setting(
        False, "Use the engine's physically based material, which costs about twice as much", label="Full PBR Material"
    )
    plant_triangles: int = setting(
        PHONE_TRIANGLES,
        "Shorten draw distances until no place shows more triangles of plants than this; 0 shortens none",
        low=0,
        label="Plant Budget",
    )
    max_plant_triangles: int = setting(
        0,
        "Refuse to export when a place shows more triangles of plants than this; 0 sets no limit",
        low=0,
        label="Plant Triangles",
    )
    max_plant_draw_calls: int = setting(
        0,
        "Refuse to export when the plants take more draw calls than this; 0 sets no limit",
        low=0,
        label="Plant Draw Calls",
    )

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
