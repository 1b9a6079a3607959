"""Where a picture comes from."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ImageSource:
    """A source is an encoded picture: the file at `path` or, for one held inside a .blend, `data`.

    With `data`, the path only names the picture in messages and tells its format by its suffix.
    """

    path: Path
    data: bytes | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return str(self.path)


def stamp_of(source: ImageSource) -> object:
    """Return a value that changes when the picture does, without reading any file. It holds in this process only."""
    return file_stamp(source.path) if source.data is None else (len(source.data), hash(source.data))


def file_stamp(path: Path) -> tuple[object, ...]:
    """A file within a zip has the zip's size and times, and a missing file has none."""
    for file in path, *path.parents:
        # Unlike Path.is_file, this does not raise for a folder that may not be read.
        if os.path.isfile(file):  # noqa: PTH113
            status = file.stat()
            return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (str(path),)


def as_on_disk(path: Path) -> Path:
    """A name that is not there stands for the only one that Windows or macOS would take for it.

    Both ignore case, and macOS also whether an accent is a character of its own.
    """
    if os.path.lexists(path):
        return path
    found = Path(path.anchor)
    for name in path.relative_to(found).parts:
        if not os.path.lexists(found / name):
            _, folders, files = next(os.walk(found), ("", [], []))
            alike = [other for other in folders + files if _folded(other) == _folded(name)]
            name = alike[0] if len(alike) == 1 else name
        found /= name
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
