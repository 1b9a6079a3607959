"""What an export costs and what it lost, as data and as text. The same terrain always gives the same report."""

from typing import cast

import numpy as np

from ... import solver
from ...base.limits import PHONE_TEXTURE_SIZE
from ...solver.variants import PATTERNS
from ...terrain.weights.grid import Window
from ..control.solution import Solution, VariedSolution
from ..formats.records import DrawFigures, LayerFigures, Manifest, Place, Report, VariantFigures
from ..layers.anti_tiling import anti_tiling_of
from ..layers.notes import note_lines
from ..maps import file_of
from ..package import Package
from ..plants.files import plant_figures
from ..shader.features import Features
from .cost import estimate
from .sizes import download_by_part, memory_by_part

FORMAT = 1
MIB = 1 << 20
_LISTED_LAYERS, _LISTED_PLACES = 16, 5
# A note is given when more than this percentage of the texels tiles plainly.
_TOO_CROWDED = 40


def make_report(package: Package, manifest: Manifest, solution: Solution) -> Report:
    quality = solution.quality
    snapshot, settings, layer_set = package.snapshot, package.settings, package.layer_set
    cost = estimate(snapshot.spec, snapshot.weights.shape, package.layers, painted=package.channels)
    shipped = {layer.id for layer in package.layers}
    notes = package.notes + _control_size_notes(package)
    if better := solver.better_slot_count(quality, settings.slots):
        notes.append(
            f"{quality.lost:.1f}% of the paint is lost where more than {settings.slots} layers overlap; "
            f"raise Layers per Pixel (slots) to {better}"
        )
    report: Report = {
        "format": FORMAT,
        "name": snapshot.spec.name,
        "slots": settings.slots,
        "control_size": list(snapshot.weights.shape[::-1]),
        "fetches": {
            "indexed": cost.fetches,
            "classic": cost.classic_fetches,
            "for_stages": cost.stage_fetches,
        },
        "gpu_bytes": {target: _gpu_bytes(package, manifest, target) for target in settings.targets},
        "download_bytes": {target: download_by_part(package, manifest, target) for target in settings.targets},
        "memory_bytes": {target: memory_by_part(package, manifest, target) for target in settings.targets},
        "seams": round(quality.seams, 5),
        "lost": round(quality.lost, 5),
        "floor_by_slots": {str(slots): round(floor, 5) for slots, floor in quality.floor_by_slots.items()},
        "better_slots": better,
        "worst_places": [_place(package, window, share) for window, share in quality.worst],
        "layers": [
            {
                "name": layer.name,
                "lost": round(quality.lost_by_layer.get(layer.id, 0.0), 3),
                "psnr": {target: arrays.layers[index].psnr for target, arrays in layer_set.arrays.items()},
                "normal_error": {
                    target: arrays.layers[index].normal_error for target, arrays in layer_set.arrays.items()
                },
                "anti_tiling": anti_tiling_of(layer) if snapshot.spec.shading.anti_tiling else "off",
                "notes": list(layer_set.arrays[settings.targets[0]].layers[index].notes),
            }
            for index, layer in enumerate(package.layers)
        ],
        "unused_layers": [layer.name for layer in snapshot.spec.layers if layer.id not in shipped],
        "notes": notes,
    }
    if isinstance(solution, VariedSolution):
        report["variants"] = _variant_figures(package, len(manifest.get("variants", [])), solution.crowded)
        notes += _variant_notes(package, solution, report["variants"])
    report = cast(Report, report | plant_figures(package))
    if (plants := report.get("plants")) and 0 < settings.plant_triangles < plants["triangles"]:
        notes.append(
            f"its plants draw more than {settings.plant_triangles:,} triangles; lower a density or draw_distance"
        )
    return report


def _variant_figures(package: Package, count: int, crowded: np.ndarray) -> VariantFigures:
    windows = map(package.snapshot.weights.block_window, sorted(package.snapshot.weights.blocks))
    shares = [(window, 100 * float(crowded[window.slices].mean())) for window in windows if min(window.shape) > 1]
    places = []
    for window, share in sorted(shares, key=lambda each: -each[1])[:_LISTED_PLACES]:
        if share:
            place = _place(package, window, share)
            places.append({"world": place["world"], "texels": place["texels"], "crowded": round(share, 1)})
    return VariantFigures(count=count, crowded=round(100 * float(crowded.mean()), 3), crowded_places=places)


def _variant_notes(package: Package, solution: VariedSolution, figures: VariantFigures) -> list[str]:
    notes = []
    most = max(each.patterns for each in solution.table.settings)
    spec = package.snapshot.spec
    if most < PATTERNS and any(spec.wants_patterns(layer) and anti_tiling_of(layer) != "off" for layer in spec.layers):
        notes.append(f"an index map names at most 256 variants, so a layer has {most} of its {PATTERNS} patterns")
    if (folded := solution.folding.folded) >= 1:
        notes.append(
            f"an index map names at most 256 variants, so {folded:.0f}% of the ground shows another pattern or side "
            "of its layer; fewer layers would leave room"
        )
    if figures["crowded"] > _TOO_CROWDED:
        remedy = "erase faint layers there" + (
            ", or raise Layers per Pixel (slots)" if package.settings.slots < 4 else ""
        )
        notes.append(f"{figures['crowded']:.0f}% of the ground has too many layers for anti-tiling; {remedy}")
    return notes


def _control_size_notes(package: Package) -> list[str]:
    tiling = package.tiling
    height, width = tiling.tile_shape(package.snapshot.weights.shape)
    if max(width, height) <= PHONE_TEXTURE_SIZE:
        return []
    columns = 2 if width > PHONE_TEXTURE_SIZE else tiling.columns
    rows = 2 if height > PHONE_TEXTURE_SIZE else tiling.rows
    return [
        f"the splat map has {width} x {height} pixels, and many phones load no texture above "
        f"{PHONE_TEXTURE_SIZE}; cut it into Tiles (--tiles {columns}x{rows})"
    ]


def _gpu_bytes(package: Package, manifest: Manifest, target: str) -> dict[str, int]:
    indices = len(manifest.get("variants") or manifest["layers"])
    cost = estimate(package.snapshot.spec, package.snapshot.weights.shape, package.layers, target, indices=indices)
    entry = manifest["arrays_by_target"][target]
    samplers = Features.of(manifest, target).samplers
    read = {file_of(each, tile, entry, target): each for each in samplers for tile in manifest["tiles"]}
    sizes = [(each, package.files.textures[name].gpu_bytes) for name, each in read.items() if each.place != "control"]
    arrays, pictures = (sum(size for each, size in sizes if each.array == kind) for kind in (True, False))
    return {
        "indexed": cost.control_bytes + arrays + pictures,
        "classic": cost.classic_control_bytes + arrays + pictures,
        "control": cost.control_bytes,
        "arrays": arrays,
        "pictures": pictures,
    }


def _place(package: Package, window: Window, share: float) -> Place:
    snapshot = package.snapshot
    rect = snapshot.spec.rect
    (rows, columns) = snapshot.weights.shape
    down, across = (window.top + window.bottom) / 2 / (rows - 1), (window.left + window.right) / 2 / (columns - 1)
    height = snapshot.heightmap[
        tuple(round(t * (n - 1)) for t, n in zip((down, across), snapshot.heightmap.shape, strict=True))
    ]
    world = snapshot.matrix @ [rect.x_min + across * rect.width, rect.y_max - down * rect.depth, height, 1]
    return {
        "world": [round(float(value), 2) for value in world[:2]],
        "texels": window._asdict(),
        "lost": round(share, 3),
    }


def report_text(report: Report) -> str:
    fetches, layers, (width, height) = report["fetches"], report["layers"], report["control_size"]
    extras = f", {fetches['for_stages']} of them for stages" if fetches["for_stages"] else ""
    floor = report["floor_by_slots"][str(report["slots"])]
    lines = [
        f"{report['name']}: {len(layers)} layers in {report['slots']} slots on {width} x {height} texels",
        f"  Fetches per pixel  {fetches['indexed']}{extras} (classic: {fetches['classic']})",
        *(
            f"  GPU memory         {sizes['indexed'] / MIB:.2f} MiB on {target} (classic: {sizes['classic'] / MIB:.2f})"
            for target, sizes in report["gpu_bytes"].items()
        ),
        *_size_lines("Download", report.get("download_bytes", {})),
        *_size_lines("All memory", report.get("memory_bytes", {})),
        f"  Seams              {report['seams']:.3g}% of cell edges",
        f"  Weight lost        {report['lost']:.2f}% (no {report['slots']} slots can lose less than {floor:.2f}%)",
        *(
            f"                     {place['lost']:.1f}% around X {place['world'][0]:g}, Y {place['world'][1]:g}"
            for place in report["worst_places"][:3]
        ),
    ]
    if figures := report.get("variants"):
        lines.append(f"  Variants           {figures['count']}; no slot is idle on {figures['crowded']:.1f}%")
        for place in figures["crowded_places"][:3]:
            lines.append(f"{'':21}{place['crowded']:.0f}% around X {place['world'][0]:g}, Y {place['world'][1]:g}")
    for title, drawn in ("Plants", report.get("plants")), ("Props", report.get("props")):
        if drawn:
            lines.append(f"  {title:19}{drawn_text(drawn)}")
    lines += _layer_lines(layers)
    if report["unused_layers"]:
        lines.append(f"  Left out as unused: {', '.join(report['unused_layers'])}")
    return "\n".join(lines + [f"  Note: {note}" for note in report["notes"]])


def _size_lines(title: str, by_target: dict[str, dict[str, int]]) -> list[str]:
    lines = []
    for target, sizes in by_target.items():
        parts = ", ".join(f"{part} {size / MIB:.2f}" for part, size in sizes.items() if size and part != "total")
        lines.append(f"  {title:19}{sizes['total'] / MIB:.2f} MiB on {target} ({parts})")
    return lines


def drawn_text(figures: DrawFigures) -> str:
    return f"{figures['count']:,}; at most {figures['triangles']:,} triangles in {figures['draw_calls']} draw calls"


def _layer_lines(layers: list[LayerFigures]) -> list[str]:
    """Describe each layer. With several targets, its worst figures are shown."""
    listed = (
        layers if len(layers) <= _LISTED_LAYERS else sorted(layers, key=lambda layer: -layer["lost"])[:_LISTED_LAYERS]
    )
    width = max(len("Layer"), *(len(layer["name"]) for layer in listed))
    lines = [f"  {'Layer':{width}}    Lost     PSNR  Normal error  Anti-tiling"]
    for layer in listed:
        errors = [error for error in layer["normal_error"].values() if error is not None]
        normal = f"{max(errors):8.1f} deg" if errors else f"{'-':>12}"
        lines.append(
            f"  {layer['name']:{width}}  {layer['lost']:5.1f}%  {min(layer['psnr'].values()):4.1f} dB  {normal}"
            f"  {layer['anti_tiling']}"
        )
    if len(listed) < len(layers):
        lines.append(f"  ... and {len(layers) - len(listed)} more that lose less, in report.json")
    return lines + [f"  {line}" for line in note_lines({layer["name"]: layer["notes"] for layer in layers})]
