"""Pictures inside zip files. A zip reads as a folder, so "Rock.zip/Rock_Color.jpg" names one of its members."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from ...base.inputs import note_input
from ...errors import TerrainError

SUFFIX = ".zip"
# This is a 16-bit RGBA picture of the largest size, uncompressed.
MAX_MEMBER_BYTES = (2 << 30) + (1 << 20)


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and path.is_file()


def archive_of(path: Path) -> Path | None:
    """Return the zip file that `path` leads into, if it does."""
    return next(filter(is_archive, path.parents), None)


def member_paths(archive: Path) -> list[Path]:
    with _opened(archive) as opened:
        return list(_members(archive, opened))


def member_bytes(archive: Path, path: Path) -> bytes:
    with _opened(archive) as opened:
        member = _members(archive, opened).get(path)
        if member is None:
            raise TerrainError(f"{archive}: the zip holds no file {path.relative_to(archive).as_posix()!r}")
        if member.file_size > MAX_MEMBER_BYTES:
            raise TerrainError(f"{path}: it unpacks to {member.file_size >> 20} MiB, and the limit is 2 GiB")
        return opened.read(member)


def _members(archive: Path, opened: zipfile.ZipFile) -> dict[Path, zipfile.ZipInfo]:
    members = {}
    for member in opened.infolist():
        # Some Windows tools write backslashes. No name may lead out of the zip.
        name = member.filename.replace("\\", "/").replace(":", "_")
        parts = [part for part in PurePosixPath(name.lstrip("/")).parts if part != ".."]
        if parts and not name.endswith("/"):
            members[archive.joinpath(*parts)] = member
    return members


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile]:
    note_input(archive)
    try:
        with zipfile.ZipFile(archive) as opened:
            yield opened
    except (TerrainError, MemoryError):
        raise
    except Exception as error:  # Each compression has its own errors, and so has a password.
        raise TerrainError(f"{archive}: cannot unpack the zip ({error}); download it again, or unpack it") from error
