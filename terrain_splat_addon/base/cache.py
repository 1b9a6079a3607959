"""A bounded store of results on disk, shared between terrains and processes."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import TerrainError
from .digest import digest_of, parts_of

LIMIT_VARIABLE = "TERRAIN_SPLAT_CACHE_MIB"
DEFAULT_LIMIT_MIB = 2048
DIGEST_BYTES = 32
# Only files with this suffix are ever removed, so the folder may hold other things.
SUFFIX = ".splat-cache"
# This is the file in which each library states its version. Reading it is far quicker than importing the library.
VERSION_FILES = {
    "PIL": "_version.py",
    "astc_encoder": "__init__.py",
    "etcpak": "__init__.py",
    "texture2ddecoder": "__init__.py",
}

Contents = dict[str, bytes]


def default_folder() -> Path:
    if chosen := os.environ.get("TERRAIN_SPLAT_CACHE"):
        return Path(chosen)
    variable, usual = {
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
        "darwin": ("XDG_CACHE_HOME", "~/Library/Caches"),
    }.get(sys.platform, ("XDG_CACHE_HOME", "~/.cache"))
    # Unlike Path.expanduser, this does not raise for a farm account with no home.
    return Path(os.environ.get(variable) or os.path.expanduser(usual), "terrain-splat")  # noqa: PTH111


def remembered(cache: "Cache | None", inputs: object, make: Callable[[], Contents]) -> Contents:
    """Return the result of `make`, which may depend only on `inputs`: records, arrays and plain values."""
    if cache is None:
        return make()
    key = digest_of(parts_of((code_digest(), inputs)))
    if (entry := cache.get(key)) is None:
        contents = make()
        lengths = {name: len(data) for name, data in contents.items()}
        cache.put(key, b"".join([json.dumps(lengths).encode(), b"\n", *contents.values()]))
        return contents
    contents = {}
    start = entry.index(b"\n") + 1
    for name, length in json.loads(entry[:start]).items():
        contents[name] = entry[start : start + length]
        start += length
    return contents


@functools.cache
def code_digest() -> str:
    """Digest the package and its libraries' versions, so that no edit or upgrade meets a stale cache entry."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    for library, name in VERSION_FILES.items():
        if (spec := importlib.util.find_spec(library)) and spec.origin:
            files.append(Path(spec.origin).with_name(name))
    return digest_of([np.__version__, *map(Path.read_bytes, files)])


def _default_limit() -> int:
    mebibytes = os.environ.get(LIMIT_VARIABLE, "").strip() or str(DEFAULT_LIMIT_MIB)
    if not mebibytes.isdecimal():
        raise TerrainError(f"{LIMIT_VARIABLE} must be a whole number of MiB, not {mebibytes!r}")
    return int(mebibytes) << 20


class Cache:
    """Entries appear by rename and carry a checksum, so it needs no locks. Any trouble with the disk is a miss."""

    def __init__(self, folder: Path | None = None, limit_bytes: int | None = None) -> None:
        self.folder = default_folder() if folder is None else folder
        self.limit_bytes = _default_limit() if limit_bytes is None else limit_bytes
        # This is what may still be written before the folder is measured again.
        self._allowance = 0

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            with path.open("rb") as file:
                checksum, data = file.read(DIGEST_BYTES), file.read()
        except OSError:
            return None
        if checksum != _checksum(key, data):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data

    def put(self, key: str, data: bytes) -> None:
        size = DIGEST_BYTES + len(data)
        if size > self.limit_bytes:
            return
        partial = self.folder / f"partial-{os.urandom(8).hex()}{SUFFIX}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if size > self._allowance:
                self._make_room(size)
            self._allowance -= size
            with partial.open("wb") as file:
                file.writelines((_checksum(key, data), data))
            partial.replace(self._path(key))
        except OSError:
            with contextlib.suppress(OSError):
                partial.unlink()

    def _path(self, key: str) -> Path:
        return self.folder / (hashlib.sha256(key.encode()).hexdigest() + SUFFIX)

    def _make_room(self, size: int) -> None:
        """Remove the entries that were used longest ago, leaving room for some more writes too."""
        self._allowance = max(size, self.limit_bytes // 32)
        entries = []
        for path in self.folder.glob(f"*{SUFFIX}"):
            with contextlib.suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        excess = sum(entry[1] for entry in entries) + self._allowance - self.limit_bytes
        for _, entry_size, path in sorted(entries):
            if excess <= 0:
                break
            with contextlib.suppress(OSError):
                path.unlink()
            excess -= entry_size


def _checksum(key: str, data: bytes) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(data)
    return digest.digest()
