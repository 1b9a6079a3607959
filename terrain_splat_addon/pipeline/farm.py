"""Run jobs on a Dask cluster whose workers see the same paths."""

import contextlib
import importlib.util
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .. import __version__
from ..base.worker.process import Job, Worker
from ..errors import TerrainError
from .runners import Show

LOST_WORKERS_SECONDS = 60
_POLL_SECONDS = 0.02
_COUNT_SECONDS = 0.5


@dataclass
class FarmRunner:
    is_local: ClassVar[bool] = False
    address: str
    show: Show
    # Each job may take this many seconds.
    timeout: float | None = None
    # The farm may be without a worker for this many seconds. With None, the first worker is awaited for ever, as a farm
    # may start on demand.
    patience: float | None = None
    _last_worker_seen: float | None = field(default=None, init=False)

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        """Dask gives the job of a worker that dies to another one. An export can safely be run again."""
        if not jobs:
            return
        if not importlib.util.find_spec("distributed"):
            raise TerrainError("--scheduler needs Dask; install this package with its `farm` extra")
        import distributed

        try:
            client = distributed.Client(self.address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TerrainError(f"{self.address}: cannot reach a Dask scheduler there: {error}") from None
        with client:
            positions = {}
            try:
                for position, job in enumerate(jobs):
                    future = client.submit(_run, job, __version__, self.timeout, pure=False, priority=job.size)
                    positions[future] = position
                for future in self._as_they_end(client, list(positions)):
                    position = positions.pop(future)
                    yield position, _outcome(future, jobs[position])
            finally:
                if positions:
                    _stop(client, list(positions))

    def _as_they_end(self, client: Any, futures: list[Any]) -> Iterator[Any]:
        started = time.monotonic()
        next_count = 0.0
        while futures:
            if time.monotonic() >= next_count:
                self._count_workers(client, started)
                next_count = time.monotonic() + _COUNT_SECONDS
            time.sleep(_POLL_SECONDS)
            for future in [future for future in futures if future.done()]:
                futures.remove(future)
                yield future

    def _count_workers(self, client: Any, started: float) -> None:
        try:
            workers = len(client.nthreads())
        # What Dask raises depends on how far it has come in closing.
        except Exception:
            raise TerrainError(f"{self.address}: the scheduler has gone") from None
        if workers:
            self._last_worker_seen = time.monotonic()
            self.show(self.address, 0, f"Running on {workers} workers")
            return
        if self._last_worker_seen is None:
            since, patience = started, self.patience
            self.show(self.address, 0, "Waiting for a worker to join")
        else:
            since, patience = self._last_worker_seen, self.patience or LOST_WORKERS_SECONDS
            self.show(self.address, 0, f"The last worker has gone; waiting {patience:g} s for another")
        if patience and time.monotonic() - since > patience:
            raise TerrainError(f"{self.address}: has had no worker for {patience:g} s; --worker-wait allows longer")


def _outcome(future: Any, job: Job) -> Any:
    try:
        return future.result()
    # Whatever the cluster raises concerns this job alone.
    except Exception as error:
        return TerrainError(f"{job.name}: the farm could not run it: {error!r}")


def _stop(client: Any, futures: list[Any]) -> None:
    """Cancel the jobs, and wait until no worker runs one, so that nothing is published after the command has ended."""
    # Without a scheduler there is nobody to ask, and the workers cancel by themselves.
    with contextlib.suppress(Exception):
        client.cancel(futures)
        while any(client.run(_runs_any, {future.key for future in futures}, on_error="ignore").values()):
            time.sleep(_POLL_SECONDS)


def _runs_any(keys: set[str], dask_worker: Any) -> bool:
    return any(task.key in keys for task in dask_worker.state.executing)


def _run(job: Job, version: str, timeout: float | None) -> Any:
    """Dask cannot stop a running task. It marks it as cancelled, also when the client has died."""
    if version != __version__:
        return TerrainError(f"{job.name}: a farm worker has Terrain Splat {__version__}, not {version}")
    import distributed

    host = distributed.get_worker()
    task = host.state.tasks[host.get_current_task()]
    worker = Worker(job, timeout=timeout)
    while not worker.poll():
        if task.state == "cancelled" or host.status.name in ("closing", "closed"):
            worker.cancel()
        time.sleep(_POLL_SECONDS)
    return worker.outcome()
