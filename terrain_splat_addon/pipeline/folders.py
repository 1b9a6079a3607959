"""Name the folder of each terrain in a batch."""

import re
import unicodedata

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
# Windows keeps these for devices, whatever follows the dot.
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST = 120


def folder_name(terrain: str) -> str:
    """One visible folder, valid on Windows, macOS and Linux alike."""
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", terrain))
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(". ") or "terrain"
    return f"_{name}" if _DEVICES.match(name) else name
