"""Keep other processes out of a folder. The system holds the lock, so it ends with its process, however that ends."""

import contextlib
import errno
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import filelock

Result = TypeVar("Result")

LOCK = ".terrain-splat-lock"
_RETRY_SECONDS = 0.05
_BRIEF_SECONDS = 2
# Some network file systems have no locks. Work goes on there without one.
_NO_LOCKS = errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP


class BusyError(Exception):
    """Another process has the folder."""


def retried(action: Callable[[], Result]) -> Result:
    """Try the action for a while. On Windows a virus scanner or an importer denies access to a file for a moment."""
    deadline = time.monotonic() + _BRIEF_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(_RETRY_SECONDS)
    return action()


@contextlib.contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Wait up to `patience` seconds. A missing folder is made, and removed again if it stays empty."""
    new_folders = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    # If this process is killed, another user's must be able to open the file.
    lock = filelock.FileLock(folder / LOCK, patience, mode=0o666)
    try:
        try:
            lock.acquire()
        except filelock.Timeout:
            raise BusyError from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        try:
            yield
        finally:
            # Windows refuses this while the file is open, and there releasing the lock removes it.
            with contextlib.suppress(OSError):
                (folder / LOCK).unlink()
            lock.release()
    finally:
        for path in new_folders:
            with contextlib.suppress(OSError):
                path.rmdir()
