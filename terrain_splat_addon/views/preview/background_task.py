"""Slow work for the preview, done in another process so that painting never waits for it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from ...base.progress import Progress
from ...base.worker.process import Job, Worker

Result = TypeVar("Result")


class BackgroundTask(Generic[Result]):
    """At most one job at a time. A key tells what a job was started for, and `work` gives a Job's function."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._key: object = None
        self._worker: Worker | None = None

    @property
    def running(self) -> bool:
        return self._worker is not None and not self._worker.poll()

    def is_ready(self, key: object, work: Callable[[], Callable[..., Result]]) -> bool:
        """Whether `result` would return at once. If no job has this key, one is started."""
        if self._worker is None or key != self._key:
            self.cancel()
            self._key, self._worker = key, Worker(Job(self._name, work()))
        return not self.running

    def result(self, key: object, work: Callable[[], Callable[..., Result]]) -> Result:
        """From the job with this key, or else worked out here and now."""
        try:
            return self._worker.result() if self._worker and key == self._key else work()(progress=Progress())
        finally:
            self.cancel()

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._worker = None
