"""Reading pictures in their own precision. The first row is the top one, and alpha is a channel like any other."""

import difflib
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...base.inputs import note_input
from ...errors import TerrainError
from . import archive, raw
from .picture import Picture, UnreadableError
from .raw import GUESSED, RawLayout
from .source import ImageSource

SUFFIXES = (
    *(".png", ".tga", ".tif", ".tiff", ".jpg", ".jpeg", ".dds", ".exr", ".bmp", ".webp", ".psd", ".psb"),
    *raw.SAMPLE_TYPES,
)
# A longer file has its header checked against the size limit before it is read whole.
_READ_UNCHECKED_BYTES = 64 << 20


def read_image(source: ImageSource) -> NDArray:
    """Return the pixels as [row, column, channel]: grey, grey and alpha, RGB or RGBA."""
    return read_picture(source).pixels


def read_picture(source: ImageSource, layout: RawLayout = GUESSED, *, with_holes: bool = False) -> Picture:
    """Return the pixels and what the file says about them.

    `layout` is that of a headerless file. `with_holes` admits NaN where the file declares holes.
    """
    with _opened(source) as file:
        suffix = source.path.suffix.lower()
        picture = raw.read(file, suffix, layout) if suffix in raw.SAMPLE_TYPES else _reader(file).read(file)
        if not (with_holes and picture.no_data is not None and not np.isfinite(picture.no_data)):
            _check_finite(picture.pixels, picture.holes if with_holes else None)
        return picture


def image_size(source: ImageSource) -> tuple[int, int]:
    """Width and height, from the header alone if the format has one."""
    if source.path.suffix.lower() in raw.SAMPLE_TYPES:
        height, width, _ = read_image(source).shape
        return width, height
    with _opened(source) as file:
        return _reader(file).size(file)


def in_memory(source: ImageSource) -> ImageSource:
    """`source` with its file's bytes, so that what is hashed is also what is decoded."""
    if source.data is not None:
        return source
    with _opened(source) as file:
        if file.seek(0, io.SEEK_END) > _READ_UNCHECKED_BYTES:
            image_size(source)
        file.seek(0)
        return ImageSource(source.path, file.read())


@contextmanager
def _opened(source: ImageSource) -> Iterator[BinaryIO]:
    if source.data is None and (zip_file := archive.archive_of(source.path)):
        source = ImageSource(source.path, archive.member_bytes(zip_file, source.path))
    try:
        file = source.path.open("rb") if source.data is None else io.BytesIO(source.data)
    except (OSError, ValueError) as error:
        hint = _near_name(source.path) if isinstance(error, FileNotFoundError) else ""
        raise TerrainError(f"{source}: cannot open the picture: {getattr(error, 'strerror', error)}{hint}") from error
    if source.data is None:
        note_input(source.path)
    try:
        with file, warnings.catch_warnings(action="ignore"):
            yield file
    except UnreadableError as error:
        raise TerrainError(f"{source}: {error}") from error
    except NotImplementedError as error:
        raise TerrainError(f"{source}: this kind of picture is not supported ({error}); save it as PNG") from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Decoders raise nearly every kind on damaged data.
        raise TerrainError(f"{source}: the picture is truncated or damaged ({error})") from error


def _near_name(missing: Path) -> str:
    """Return a hint at a picture in the same folder whose name differs in its suffix, its case or a letter."""
    _, _, names = next(os.walk(missing.parent), ("", [], []))
    by_stem = {Path(name).stem.lower(): name for name in sorted(names) if name.lower().endswith(SUFFIXES)}
    near = difflib.get_close_matches(missing.stem.lower(), by_stem, n=1, cutoff=0.85)
    return f"; did you mean {by_stem[near[0]]!r}?" if near else ""


def _reader(file: BinaryIO) -> ModuleType:
    """Return the module for this file's format. Each is imported late, as a cached export decodes nothing."""
    start = file.read(32)
    file.seek(0)
    if not start:
        raise UnreadableError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise UnreadableError("this is a Git LFS pointer, not the picture; run 'git lfs pull'")
    if start.startswith(b"\x76\x2f\x31\x01"):
        from . import exr

        return exr
    if start.startswith((b"II*\0", b"MM\0*", b"II+\0")):
        from . import tiff

        return tiff
    if start.startswith(b"DDS "):
        from . import dds

        return dds
    if start.startswith(b"8BPS"):
        from . import psd

        return psd
    if start.startswith(b"PK\3\4"):
        raise UnreadableError("this is a zip; name a picture inside it, as in 'Rock.zip/Rock_Color.jpg'")
    from . import pillow

    return pillow


def _check_finite(pixels: NDArray, holes: NDArray[np.bool_] | None) -> None:
    if pixels.dtype.kind != "f":
        return
    bad = ~np.isfinite(pixels)
    if holes is not None:
        bad[holes] = False
    if bad.any():
        row, column, _ = np.unravel_index(bad.argmax(), bad.shape)
        raise UnreadableError(
            f"the picture holds {np.count_nonzero(bad)} NaN or infinite values, the first at column {column}, row {row}"
        )
