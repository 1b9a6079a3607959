"""What the viewer serves of a level: each terrain's site, under an address of its own."""

import json
from pathlib import Path

from ...export.formats.manifest import LEVEL_MANIFEST, checksum, verify_export
from ...export.level.listing import read_level, verify_level
from .site import ChangedError, Site, missing


class LevelSite:
    """It follows the folder, so a reload shows a new export."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def verify(self) -> None:
        self.get("/edition", False, None)
        for entry in verify_level(self.folder)["terrains"]:
            verify_export(self.folder / entry["folder"])

    def get(self, address: str, decoded: bool, edition: str | None) -> tuple[str, bytes]:
        """Return a file as a terrain's site does. The edition is the whole level's."""
        if not (self.folder / LEVEL_MANIFEST).exists():
            raise missing(LEVEL_MANIFEST)
        level = read_level(self.folder)
        sites = {str(number): Site(self.folder / entry["folder"]) for number, entry in enumerate(level["terrains"])}
        now = checksum("".join(site.edition for site in sites.values()).encode())[:16]
        if edition and edition != now:
            raise ChangedError
        if address == "/edition":
            return "text/plain", now.encode()
        if address == "/terrains":
            verify_level(self.folder)
            listed = {"name": level.get("name"), "terrains": [f"terrains/{number}/" for number in sites]}
            return "application/json", json.dumps(listed).encode()
        number, _, rest = address.removeprefix("/terrains/").partition("/")
        if number not in sites:
            raise FileNotFoundError(address)
        return sites[number].get(f"/{rest}", decoded, None)
