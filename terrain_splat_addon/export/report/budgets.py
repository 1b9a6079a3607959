"""Refuse an export that is over a budget or a limit, before the slow work wherever that can be known."""

from collections.abc import Mapping, Sequence

from ...base.limits import MAX_ARRAY_BYTES
from ...errors import TerrainError
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Layer
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec
from ...terrain.weights.grid import Shape
from ..control.slot_choice import with_slots
from ..formats.records import Report
from ..layers.targets import CODECS
from .cost import estimate
from .summary import MIB

_GIB = 1 << 30


def check_estimate(spec: TerrainSpec, control_shape: Shape, layers: Sequence[Layer]) -> None:
    """Check what the settings alone decide, for arrays of `layers`. An automatic slot count is taken at its least."""
    if spec.export.slots == AUTO:
        spec = with_slots(spec, 2)
    settings = spec.export
    costs = {target: estimate(spec, control_shape, layers, target) for target in settings.targets}
    gpu_bytes = {target: cost.gpu_bytes for target, cost in costs.items()}
    over = _over_budget(settings, costs[settings.targets[0]].fetches, gpu_bytes, memory_prefix="at least ")
    _refuse(spec.name, over)
    # Targets of one codec share their arrays.
    array_bytes = sum({CODECS[target]: cost.array_bytes for target, cost in costs.items()}.values())
    if array_bytes > MAX_ARRAY_BYTES:
        raise TerrainError(
            f"terrain {spec.name!r}: the arrays of {len(layers)} layers at {settings.layer_size} px would take "
            f"{array_bytes / _GIB:.1f} GiB on {' and '.join(settings.targets)}; the limit is "
            f"{MAX_ARRAY_BYTES // _GIB} GiB, so lower layer_size"
        )


def check_budgets(report: Report, settings: ExportSettings) -> None:
    gpu_bytes = {target: sizes["indexed"] for target, sizes in report["gpu_bytes"].items()}
    over = _over_budget(settings, report["fetches"]["indexed"], gpu_bytes)
    budgets = ("max_download", report.get("download_bytes")), ("max_total_memory", report.get("memory_bytes"))
    for name, by_target in budgets:
        if getattr(settings, name) and not by_target:
            over.append(f"an older version exported it and left no figure for {name}, so export it again")
        for target, sizes in (by_target or {}).items():
            if 0 < (limit := getattr(settings, name)) < sizes["total"] / MIB:
                largest = max((part for part in sizes if part != "total"), key=sizes.__getitem__)
                over.append(
                    f"{sizes['total'] / MIB:.2f} MiB on {target}, where {name} is {limit:g} "
                    f"(the largest part is {largest}, with {sizes[largest] / MIB:.2f})"
                )
    if report["lost"] > settings.max_lost:
        over.append(f"{report['lost']:.3g}% of the weight lost, where max_lost is {settings.max_lost:g}")
    if plants := report.get("plants"):
        if 0 < (most := settings.max_plant_triangles) < plants["triangles"]:
            over.append(f"{plants['triangles']} triangles of plants, where max_plant_triangles is {most}")
        if 0 < (most := settings.max_plant_draw_calls) < plants["draw_calls"]:
            over.append(f"{plants['draw_calls']} draw calls of plants, where max_plant_draw_calls is {most}")
    _refuse(report["name"], over)


def _over_budget(
    settings: ExportSettings, fetches: int, gpu_bytes: Mapping[str, int], memory_prefix: str = ""
) -> list[str]:
    over = []
    if 0 < settings.max_fetches < fetches:
        over.append(f"{fetches} fetches per pixel, where max_fetches is {settings.max_fetches}")
    for target, size in gpu_bytes.items():
        if 0 < settings.max_memory < size / MIB:
            over.append(f"{memory_prefix}{size / MIB:.2f} MiB on {target}, where max_memory is {settings.max_memory:g}")
    return over


def _refuse(name: str, over: Sequence[str]) -> None:
    if over:
        raise TerrainError(f"terrain {name!r} is over budget: {'; '.join(over)}")
