"""What a game downloads and holds of a whole level: python -m benchmarks.download LEVEL, for an export of one target.

Each terrain's report counts the shared layers and models, so they are counted only once here. docs/phones.md quotes it.
"""

import json
import sys
import zlib
from pathlib import Path

from terrain_splat_addon.export.level.listing import read_level

MIB = 1 << 20


def main(level):
    terrains = read_level(level)["terrains"]
    reports = [json.loads((level / each["folder"] / "report.json").read_text("utf-8")) for each in terrains]
    [target] = terrains[0]["memory"]
    downloads = [report["download_bytes"][target] for report in reports]
    parts = {part: sum(each[part] for each in downloads) for part in downloads[0] if part != "total"}
    parts["layers"] = downloads[0]["layers"]
    parts["plants"] = sum(len(zlib.compress(path.read_bytes())) for path in level.glob("*/plants/*"))
    listed = ", ".join(f"{part} {size / MIB:.2f}" for part, size in parts.items())
    print(f"Download on {target}: {sum(parts.values()) / MIB:.1f} MiB ({listed})")
    held = [each["memory"][target] for each in terrains]
    memory = sum(each["own"] + each["distant"] for each in held) + max(each["shared"] for each in held)
    print(f"Memory: {memory / MIB:.1f} MiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
