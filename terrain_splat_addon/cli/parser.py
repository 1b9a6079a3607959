"""The commands' arguments. Each export setting becomes a flag."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import TerrainError
from ..pictures.images.raw import BYTE_ORDERS, RawLayout
from ..terrain.model.overrides import OVERRIDES, checked_overrides
from ..terrain.recipe.tiled import Y_AXES, TiledImport


def parse(arguments: Sequence[str] | None, program: str) -> argparse.Namespace:
    """For export and check, `overrides` holds the settings that flags gave."""
    parser = argparse.ArgumentParser(program, description="Export painted terrain for phones.")
    parser.add_argument("--version", action="version", version=f"Terrain Splat {__version__}")
    choice = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        # An abbreviation would stop working when a later flag began the same way.
        return choice.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    _add_import(command("import", "Make a .blend from a recipe or a tiled set"))
    export = command("export", "Export recipes and .blend files")
    export.add_argument("paths", nargs="+", type=_path, metavar="SOURCE", help="A recipe, a .blend or a folder of them")
    export.add_argument("--out", required=True, type=_path, metavar="DIR", help="With several terrains, a folder each")
    export.add_argument("--prune", action="store_true", help="Remove exports in DIR whose terrain is in no source")
    _add_batch(export)
    check = command("check", "Validate sources or exports, and write nothing")
    check.add_argument("paths", nargs="+", type=_path, metavar="PATH", help="A source, an export or a folder of them")
    check.add_argument("--out", type=_path, metavar="DIR", help="Only tell whether the exports there are current")
    _add_batch(check)
    _add_view(command("view", "Show an export in the browser"))

    options = parser.parse_args(arguments)
    given = {field.name: getattr(options, field.name, None) for field, _ in OVERRIDES}
    options.overrides = {name: value for name, value in given.items() if value is not None}
    try:
        checked_overrides(options.overrides)
        if options.command == "import":
            options.source = _import_source(options)
    except TerrainError as error:
        choice.choices[options.command].error(str(error))
    if options.command == "import" and options.out.suffix.lower() != ".blend":
        choice.choices["import"].error(f"--out must end in .blend, not {options.out.name!r}")
    return options


def _add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=_path, metavar="SOURCE", help="A recipe, or a tiled set's folder or files"
    )
    parser.add_argument("--out", required=True, type=_path, metavar="SCENE.blend")
    parser.add_argument(
        "--textures",
        choices=("absolute", "relative", "packed"),
        default="absolute",
        help="How the .blend refers to the layers' pictures (default: absolute)",
    )
    parser.add_argument("--force", action="store_true", help="Replace an existing file, and any paint in it")
    add = parser.add_argument_group("tiled set").add_argument
    add("--size", type=float, metavar="METRES", help="The whole level's longer side; required")
    add("--height", type=float, metavar="METRES", help="White above black (default: 100)")
    add("--pattern", metavar="TEXT", help="How the tiles are numbered, such as section_{x}-{y}")
    add("--colors", metavar="NAME", help="The colour map, or none")
    add("--heights", metavar="NAME", help="The map of heights, named without its numbers")
    add("--map", dest="maps", action="append", metavar="NAME", help="A map of paint; may repeat")
    add("--layer", dest="layers", action="append", metavar="NAME", help="The next channel's layer; may repeat")
    add("--library", type=_path, metavar="LAYERS.toml", help="A layer library")
    add("--y-axis", choices=Y_AXES, type=str.lower, help="Which way the tiles' Y numbers rise (default: auto)")
    add("--overlap", type=int, metavar="N", help="Pixels that neighbours both hold (default: as the borders tell)")
    add("--control-size", type=_positive, metavar="N", help="Texels along each terrain's longer side")
    add("--raw-size", type=_grid, metavar="WxH", help="Of RAW heights that are not square")
    add("--raw-byte-order", choices=BYTE_ORDERS, type=str.lower, help="Of RAW files (default: auto)")
    add("--name", help="The level's name")


def _import_source(options: argparse.Namespace) -> Path | TiledImport:
    """One file is a recipe."""
    keys = [field.name for field in fields(TiledImport) if field.name != "raw_layout"] + ["raw_size", "raw_byte_order"]
    given = {key: value for key in keys if (value := getattr(options, key)) is not None}
    if len(options.paths) == 1 and not options.paths[0].is_dir():
        if len(given) > 1 and options.paths[0].exists():
            raise TerrainError("the flags of a tiled set need its folder, or all its files")
        return options.paths[0]
    if "size" not in given:
        raise TerrainError("a tiled set needs --size, the metres along the whole level's longer side")
    layout = RawLayout(given.pop("raw_size", None), given.pop("raw_byte_order", "auto"))
    given |= {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
    return TiledImport(**given, raw_layout=layout)


def _add_view(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=_path, metavar="DIR")
    parser.add_argument(
        "--host", default="127.0.0.1", help="Where to listen; 0.0.0.0 lets a phone in (default: loopback)"
    )
    parser.add_argument("--port", type=_port, default=8000, help="0 picks a free one (default: 8000)")


def _add_batch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--terrain", action="append", default=[], metavar="NAME", help="Take only this terrain; may repeat")
    add("--share-layers", action="store_true", help="Ship one set of arrays for all the terrains")
    add("--no-cache", action="store_true", help="Neither read nor write the cache")
    add("--jobs", type=_positive, default=1, metavar="N", help="Terrains to work on at once (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster")
    add("--worker-wait", type=_seconds, metavar="SECONDS", help="Give up when the cluster has had no worker this long")
    add("--timeout", type=_seconds, metavar="SECONDS", help="Stop a job that has run this long, and fail its terrain")
    add("--json", action="store_true", help="Print the summary as JSON instead of text")
    add("--summary", type=_path, metavar="FILE", help="Also write the JSON summary to this file")
    add("--quiet", action="store_true", help="Show no progress and no reports, only errors")
    group = parser.add_argument_group("settings", "Each overrides the one in the recipe or .blend.")
    for field, setting in OVERRIDES:
        flag, how = f"--{field.name.replace('_', '-')}", dict[str, Any](dest=field.name, help=setting.doc)
        if field.name == "targets":
            flag, how = "--target", how | {"action": "append", "help": f"{setting.doc}; may repeat"}
        if isinstance(field.default, bool):
            how["action"] = argparse.BooleanOptionalAction
        elif setting.choices:
            how |= {"choices": setting.choices, "type": str.lower}
        elif setting.takes_auto:
            how |= {"type": _number_or_word, "metavar": "N|auto"}
        elif isinstance(field.default, tuple):
            how |= {"type": _grid, "metavar": "NxM"}
        else:
            how |= {"type": type(field.default), "metavar": "N"}
        group.add_argument(flag, **how)


def _path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    # Workers on a farm have a working folder of their own.
    return Path(text).absolute()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _number_or_word(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or not float(text):
        raise argparse.ArgumentTypeError(f"must be a number of seconds above 0, not {text!r}")
    return float(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"must be from 0 to 65535, not {text!r}")
    return int(text)


def _grid(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[xX,](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"must be columns and rows, such as 4x2, not {text!r}")
    return int(match[1]), int(match[2] or match[1])
