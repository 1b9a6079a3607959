"""The parent's side. The job, its progress and its result travel as files in a private folder."""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import TerrainError
from ..progress import Progress
from .scratch import JOB, scratch_folder

_CHILD = Path(__file__).with_name("child.py")
_PACKAGE = __name__.rsplit(".", 3)[0]
# Reading it at every poll would take time from the jobs.
_PROGRESS_SECONDS = 0.05


@dataclass(frozen=True)
class Job:
    # This is what messages call it.
    name: str
    # It must be picklable, and is called with the keyword `progress`.
    function: Callable[..., Any]
    needs_blender: bool = False
    # In parallel the largest start first, since one that started last would leave the other workers idle.
    size: int = 0

    def run(self, show: Callable[[float, str], None]) -> Any:
        """Return the function's result, or the TerrainError that it raised."""
        try:
            return self.function(progress=Progress(show))
        except TerrainError as error:
            return error
        except MemoryError:
            return TerrainError(f"{self.name}: there is not enough memory for it")


class Worker:
    """A worker runs one job. With `blender`, an executable's path, a job that needs Blender runs in that."""

    def __init__(self, job: Job, blender: str = "", timeout: float | None = None) -> None:
        self._timeout = timeout
        self._started = time.monotonic()
        self.job = job
        self.fraction = 0.0
        self.label = "Starting"
        self._progress_read_at = 0.0
        self._outcome: list[Any] = []
        self._scratch = contextlib.ExitStack()
        try:
            self._folder = self._scratch.enter_context(scratch_folder())
            (self._folder / JOB).write_bytes(pickle.dumps(job))
            with (self._folder / "log").open("wb") as log:
                self._process = subprocess.Popen(
                    [*_command(blender if job.needs_blender else ""), "--", _PACKAGE, self._folder],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=_environment(self._folder),
                )
        except OSError as error:
            self._finish(TerrainError(f"{job.name}: cannot start a process for it: {error}"))

    def poll(self) -> bool:
        """Tell whether the job has ended. Until then, `fraction` and `label` say how far it is."""
        if self._outcome:
            return True
        if self._process.poll() is None:
            if time.monotonic() - self._progress_read_at >= _PROGRESS_SECONDS:
                self._read_progress()
            if self._timeout and time.monotonic() - self._started > self._timeout:
                self._kill(f"timed out after {self._timeout:g} s, at the step {self.label!r}")
            return bool(self._outcome)
        self._process.communicate()
        result = self._folder / "result"
        self._finish(pickle.loads(result.read_bytes()) if result.exists() else self._crash())
        return True

    def cancel(self) -> None:
        if not self._outcome:
            self._kill("cancelled")

    def outcome(self) -> Any:
        """Wait for the job's result, or its TerrainError."""
        while not self.poll():
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_PROGRESS_SECONDS if self._timeout else None)
        return self._outcome[0]

    def result(self) -> Any:
        if isinstance(outcome := self.outcome(), TerrainError):
            raise outcome
        return outcome

    def _read_progress(self) -> None:
        self._progress_read_at = time.monotonic()
        with contextlib.suppress(FileNotFoundError, IndexError):
            fraction, self.label = (self._folder / "progress").read_text("utf-8").split("\n")[-2].split(" ", 1)
            self.fraction = float(fraction)

    def _kill(self, reason: str) -> None:
        self._process.kill()
        self._process.communicate()
        self._finish(TerrainError(f"{self.job.name}: {reason}"))

    def _finish(self, outcome: Any) -> None:
        self._outcome.append(outcome)
        self._scratch.close()

    def _crash(self) -> TerrainError:
        status = self._process.returncode
        last_line = (self._folder / "log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
        cause = f"signal {-status}" if status < 0 else f"status {status}"
        return TerrainError(f"{self.job.name}: its process crashed with {cause}{last_line and f' ({last_line})'}")


def _command(blender: str) -> list[str | Path]:
    if blender:
        flags = "--background", "--factory-startup", "--disable-autoexec", "--python-use-system-env"
        return [blender, *flags, "--python-exit-code", "1", "--python", _CHILD]
    return [sys.executable, "-P", _CHILD]


def _environment(scratch: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BLENDER_USER_")}
    return inherited | {
        # An extension's wheels are only on this process's path.
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        # In the user's profile, a factory start-up would take away the wheels of extensions that it does not enable.
        "BLENDER_USER_RESOURCES": str(scratch),
        # Idle BLAS threads spin, and take the cores of other jobs.
        "OPENBLAS_NUM_THREADS": "1",
    }
