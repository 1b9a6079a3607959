"""OpenEXR files, decoded in a child process.

Blender's executable loads its own OpenEXR and its own allocator, and on Linux their functions take the place of
those in the wheel.
"""

import io
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .picture import Picture, UnreadableError, checked_size

DECODER = Path(__file__).with_name("exr_decoder.py")
# This is the attribute's name, type and length.
DATA_WINDOW = b"dataWindow\0box2i\0\x10\0\0\0"
LONGEST_HEADER = 1 << 22


def size(file: BinaryIO) -> tuple[int, int]:
    _, found, rest = file.read(LONGEST_HEADER).partition(DATA_WINDOW)
    if not found:
        raise EOFError("its header is incomplete")
    left, top, right, bottom = struct.unpack_from("<4i", rest)
    return checked_size(right - left + 1, bottom - top + 1)


def read(file: BinaryIO) -> Picture:
    size(file)
    file.seek(0)
    # An extension's wheels are only on this process's path.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = sys.executable, "-P", str(DECODER)
    child = subprocess.run(command, input=file.read(), capture_output=True, env=environment, check=False)
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnreadableError(f"the picture is truncated, or OpenEXR cannot decode it ({cause})")
    with np.load(io.BytesIO(child.stdout)) as channels:
        return Picture(np.stack([channels[name] for name in _color_names(channels.files)], axis=-1, dtype=np.float32))


def _color_names(names: Sequence[str]) -> Sequence[str]:
    if len(names) == 1:
        return names
    # A render's only pass is named like "ViewLayer.Combined.R".
    passes = {name.rpartition(".")[0] for name in names}
    prefix = f"{passes.pop()}." if len(passes) == 1 and "" not in passes else ""
    for letters in "RGBA", "RGB", "XYZ", "YA":
        if set(wanted := [prefix + letter for letter in letters]) <= set(names):
            return wanted
    raise UnreadableError(f"cannot tell which of the channels {', '.join(names)} to read; save it as grey or RGB")
