"""What the Export panel says of a whole level. A large level takes long to read, so not every redraw does."""

import time
from typing import NamedTuple

import bpy

from ....errors import TerrainError
from ....export.report.verdict import Load, problems
from ....terrain.model.export_settings import ExportSettings
from ...data.stored_values import read
from ...export.estimates import live_load
from ...levels.layout import layout_of
from ..base import redraw_sidebars_in
from ..operators.export_level import differing_settings, level_folder

# A summary is kept for this many times as long as it took to make.
_KEPT_FOR = 20


class Summary(NamedTuple):
    # It is None if the settings have a fault, which is then the only problem.
    load: Load | None
    problems: list[str]
    is_level: bool
    # This says which export setting the level's terrains disagree on, if any.
    disagreement: str
    # This is false for a member that was only ever exported alone.
    views_level: bool


# This has the last one by its terrain's session id, with the time until which it is kept.
_kept: dict[int, tuple[Summary, float]] = {}


def current_summary(obj: bpy.types.Object) -> Summary:
    """Return a new summary, or else the last one and have the sidebar drawn again when that runs out."""
    start = time.monotonic()
    summary, until = _kept.get(obj.session_uid, (None, 0.0))
    if summary and start < until:
        redraw_sidebars_in(until - start)
        return summary
    spent = time.thread_time()
    summary = _summarize(obj)
    _kept.clear()
    _kept[obj.session_uid] = summary, time.monotonic() + _KEPT_FOR * (time.thread_time() - spent)
    return summary


def last_summary(obj: bpy.types.Object) -> Summary:
    """Return the one that the Export panel has just drawn."""
    return _kept[obj.session_uid][0] if obj.session_uid in _kept else current_summary(obj)


def _summarize(obj: bpy.types.Object) -> Summary:
    settings = obj.terrain_splat
    try:
        load = live_load(obj)
        found = problems(load, read(settings.export, ExportSettings))
    except TerrainError as error:
        load = None
        found = [str(error)]
    if layout_of(obj) is None:
        return Summary(load, found, is_level=False, disagreement="", views_level=False)
    disagreement = ""
    for member, name in differing_settings(obj)[:1]:
        disagreement = f"{settings.export.bl_rna.properties[name].name} is set differently on terrain {member.name!r}"
    views_level = bool(level_folder(obj) or not settings.export_folder)
    return Summary(load, found, is_level=True, disagreement=disagreement, views_level=views_level)
