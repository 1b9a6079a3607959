"""What terrain.json and report.json hold. docs/export-format.md says what each key means."""

from typing import Any, NotRequired, TypedDict


class Bounds(TypedDict):
    min: list[float]
    max: list[float]


class ControlEntry(TypedDict):
    slots: int
    index_bits: int
    width: int
    height: int
    levels: int
    index_map: str
    weight_map: str


class GridEntry(TypedDict):
    """The heightmap has a range, and the id map has bits."""

    width: int
    height: int
    range: NotRequired[list[float]]
    bits: NotRequired[int]
    png: str
    raw: str


class LodsEntry(TypedDict):
    file: str
    chunks: list[dict[str, Any]]


class AttributeEntry(TypedDict):
    name: str
    type: str
    size: int


class MeshEntry(TypedDict):
    file: str
    triangles: int
    attributes: list[AttributeEntry]
    chunks: list[dict[str, Any]]
    lods: NotRequired[LodsEntry]
    holes: NotRequired[bool]
    caves: NotRequired[bool]


class KindEntry(TypedDict):
    name: str
    far: bool


class ClassicEntry(TypedDict):
    weight_maps: list[str]
    recipe: str


class TileEntry(TypedDict):
    """Each map that is cut into tiles adds a key of its own, with a file for each target."""

    column: int
    row: int
    bounds: Bounds
    control: ControlEntry
    heightmap: GridEntry
    uniforms: dict[str, list[float]]
    mesh: NotRequired[MeshEntry]
    id_map: NotRequired[GridEntry]
    distant: NotRequired[dict[str, Any]]
    density_maps: NotRequired[dict[str, str]]
    classic: NotRequired[ClassicEntry]


class TargetEntry(TypedDict):
    """Each map over the whole terrain adds a key of its own, with its file."""

    albedo: str
    albedo_format: str
    normal: NotRequired[str]
    normal_format: NotRequired[str]
    normal_layout: NotRequired[str]
    stages: list[str]
    shader: NotRequired[dict[str, str]]


class VariantEntry(TypedDict):
    layer: int
    projection: int
    pattern: int
    laying: dict[str, float]


class SunEntry(TypedDict):
    direction: list[float]
    color: list[float]
    sky_color: list[float]


class LightEntry(TypedDict):
    sun: NotRequired[SunEntry]


class Fingerprint(TypedDict):
    # This is its shape, weights, layers, stages and shading.
    terrain: str
    # This is the content of the layers' and stages' pictures.
    pictures: str
    settings: str


class Manifest(TypedDict):
    """An engine may add a key of its own. Publishing adds the files' checksums."""

    format: int
    generator: str
    name: str
    engine: str
    rect: list[float]
    scale: list[float]
    placement: list[float]
    bounds: Bounds
    # These three hold the settings of the model's classes.
    layers: list[dict[str, Any]]
    shading: dict[str, Any]
    stages: list[dict[str, Any]]
    control: ControlEntry
    heightmap: GridEntry
    tiles: list[TileEntry]
    targets: list[str]
    arrays: TargetEntry
    arrays_by_target: dict[str, TargetEntry]
    uv_maps: list[str]
    kinds: list[KindEntry]
    vertex_colors: bool
    uniforms: dict[str, list[float]]
    tint_range: float
    far_distance: float
    full_material: bool
    light: NotRequired[LightEntry]
    maps: list[dict[str, Any]]
    variants: NotRequired[list[VariantEntry]]
    shared_files: NotRequired[dict[str, str]]
    classic_layers: NotRequired[list[dict[str, str]]]
    plants: NotRequired[str]
    unreal: NotRequired[dict[str, Any]]
    borders: NotRequired[dict[str, str]]
    memory: NotRequired[dict[str, dict[str, int]]]
    source: NotRequired[Fingerprint]
    files: NotRequired[dict[str, str]]


class LayerFigures(TypedDict):
    name: str
    lost: float
    psnr: dict[str, float]
    normal_error: dict[str, float | None]
    # "turn", "shift" or "off".
    anti_tiling: str
    notes: list[str]


class Place(TypedDict):
    world: list[float]
    texels: dict[str, int]
    lost: float


class VariantFigures(TypedDict):
    count: int
    crowded: float
    crowded_places: list[dict[str, Any]]


class DrawFigures(TypedDict):
    # This counts those on this terrain.
    count: int
    # This is the most from any place in its level.
    triangles: int
    draw_calls: int


class Report(TypedDict):
    format: int
    name: str
    slots: int
    control_size: list[int]
    fetches: dict[str, int]
    gpu_bytes: dict[str, dict[str, int]]
    # The figures go by target, and then by part and in total.
    download_bytes: NotRequired[dict[str, dict[str, int]]]
    memory_bytes: NotRequired[dict[str, dict[str, int]]]
    seams: float
    lost: float
    floor_by_slots: dict[str, float]
    better_slots: int | None
    worst_places: list[Place]
    layers: list[LayerFigures]
    unused_layers: list[str]
    notes: list[str]
    variants: NotRequired[VariantFigures]
    plants: NotRequired[DrawFigures]
    props: NotRequired[DrawFigures]
    kinds: NotRequired[list[dict[str, Any]]]
    # This is what one run did. It is not in the file.
    run: NotRequired[dict[str, Any]]
