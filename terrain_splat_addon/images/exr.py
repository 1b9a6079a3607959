"""OpenEXR files."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from .picture import Picture, UnreadableError, checked_size


def size(file: BinaryIO) -> tuple[int, int]:
    first, last = _library().File(file, header_only=True).header()["dataWindow"]
    return checked_size(int(last[0]) - int(first[0]) + 1, int(last[1]) - int(first[1]) + 1)


def read(file: BinaryIO) -> Picture:
    size(file)
    file.seek(0)
    exr = _library().File(file, separate_channels=True)
    if not exr.parts:
        raise EOFError("its pixels cannot be decoded")
    return Picture(np.stack([channel.pixels for channel in _color_channels(exr.channels())], axis=-1, dtype=np.float32))


def _color_channels(channels: dict[str, Any]) -> list[Any]:
    if len(channels) == 1:
        return list(channels.values())
    # A render's only pass is named like "ViewLayer.Combined.R".
    passes = {name.rpartition(".")[0] for name in channels}
    prefix = f"{passes.pop()}." if len(passes) == 1 and "" not in passes else ""
    for names in "RGBA", "RGB", "XYZ", "YA":
        if all(prefix + name in channels for name in names):
            return [channels[prefix + name] for name in names]
    raise UnreadableError(f"cannot tell which of the channels {', '.join(channels)} to read; save it as grey or RGB")


def _library() -> ModuleType:
    """The OpenEXR module, bound to its own C functions.

    Blender's executable loads another version under the same names, which Linux would otherwise mix with this one.
    """
    if sys.platform != "linux":
        return importlib.import_module("OpenEXR")
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | getattr(os, "RTLD_DEEPBIND", 0))
    try:
        return importlib.import_module("OpenEXR")
    finally:
        sys.setdlopenflags(flags)
