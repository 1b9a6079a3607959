"""What a batch came to, as JSON for a build system. docs/pipeline.md describes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import TerrainError
from ..export.formats.manifest import json_bytes
from ..pipeline.plan import Entry

FORMAT = 1


@dataclass
class Summary:
    entries: list[Entry] = field(default_factory=list)
    # This is an error that stopped the whole batch.
    error: str | None = None
    old_folders: list[Path] = field(default_factory=list)
    pruned: list[Path] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.error and not any(entry.error for entry in self.entries)

    def as_json(self) -> bytes:
        return json_bytes(
            {
                "format": FORMAT,
                "ok": self.ok,
                "error": self.error,
                "terrains": [_terrain(entry) for entry in self.entries],
                "old_folders": [str(folder) for folder in self.old_folders if folder not in self.pruned],
                "pruned": [str(folder) for folder in self.pruned],
            }
        )

    def write(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self.as_json())
        except OSError as error:
            raise TerrainError(f"{path}: cannot write the summary: {error.strerror}") from None


def _terrain(entry: Entry) -> dict[str, Any]:
    return {
        "source": str(entry.source.path),
        "terrain": entry.terrain,
        "folder": entry.folder and str(entry.folder),
        "ok": not entry.error,
        "error": entry.error,
        "current": entry.current,
        "inputs": sorted(map(str, entry.inputs)),
        "report": entry.report,
    }
