"""A job's private folder, and the removal of those that killed processes left."""

import contextlib
import functools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..lock import BusyError, locked

_PREFIX = "terrain-splat-job-"
JOB = "job"


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Locked while in use, which tells it from an abandoned one."""
    clear_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name, locked(Path(name), 0):
        (Path(name) / JOB).touch()
        yield Path(name)


@functools.cache
def clear_abandoned() -> None:
    """Remove the folders that killed processes left. Each process does this once."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError, BusyError):
            # One without its job may be about to be locked.
            if not folder.is_symlink() and (folder / JOB).exists():
                with locked(folder, 0):
                    pass
                shutil.rmtree(folder)
