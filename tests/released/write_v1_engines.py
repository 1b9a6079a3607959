"""Wrote `v1-engines/`, run with commit 7f7553f. Those files stand for what users have, so they never change.

python write_v1_engines.py FOLDER
"""

import os
import sys
from pathlib import Path

from terrain_splat_addon import cli

if __name__ == "__main__":
    out = Path(sys.argv[1]).absolute()
    os.chdir(Path(__file__).parent / "v1")
    for engine in "godot", "unity":
        settings = "--engine", engine, "--target", "raw", "--id-map", "--no-cache", "--quiet"
        assert not cli.main(["export", "recipe.toml", "--out", str(out / engine), *settings])
