"""Compile Unity exports against Unity's own sources, with no Unity. docs/unity.md says what this shows."""

import argparse
import sys
import tempfile
from itertools import product
from pathlib import Path

from csharp import compile_scripts
from dxc import Dxc
from shaderlab import compile_shaders


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(prog="compile_unity", description=__doc__)
    parser.add_argument("exports", type=existing, nargs="+", help="folders exported with --engine unity")
    parser.add_argument("--dotnet", type=existing, help="the .NET SDK's dotnet program")
    parser.add_argument("--reference", type=existing, action="append", default=[], help="a UnityCsReference checkout")
    parser.add_argument("--dxc", type=existing, help="libdxcompiler.so")
    parser.add_argument(
        "--packages", type=existing, action="append", default=[], help="a folder of com.unity.render-pipelines.*"
    )
    given = parser.parse_args()
    for export in given.exports:
        if not (export / "terrain.splatterrain").exists():
            parser.error(f"{export} is not a Unity export")
    if bool(given.dotnet) != bool(given.reference) or bool(given.dxc) != bool(given.packages):
        parser.error("--dotnet goes with --reference, and --dxc with --packages")
    if not given.reference and not given.packages:
        parser.error("give --reference, --packages or both")
    results: list[bool] = []
    with tempfile.TemporaryDirectory() as scratch:
        for reference in given.reference:
            # All exports of one version have the same scripts.
            results += compile_scripts(given.exports[0], reference, given.dotnet, Path(scratch))
        for packages, export in product(given.packages, given.exports):
            results += compile_shaders(export, packages, Dxc(given.dxc), Path(scratch))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
