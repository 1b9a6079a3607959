"""Where jobs run. A runner yields each job's position and its result or TerrainError, as the jobs end."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Protocol

from ..base.progress import Progress
from ..base.worker.process import Job, Worker

Show = Callable[[str, float, str], None]
_POLL_SECONDS = 0.01


class Runner(Protocol):
    # This tells whether the jobs see this machine's temporary folder.
    is_local: ClassVar[bool]

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]: ...


@dataclass(frozen=True)
class InlineRunner:
    """Runs the jobs in this process, one after another."""

    is_local: ClassVar[bool] = True
    progress: Progress

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        for position, job in enumerate(jobs):
            yield position, job.run(partial(self._show, position, jobs))

    def _show(self, position: int, jobs: Sequence[Job], fraction: float, label: str) -> None:
        self.progress.show((position + fraction) / len(jobs), jobs[position].name if len(jobs) > 1 else label)


@dataclass(frozen=True)
class LocalRunner:
    is_local: ClassVar[bool] = True
    at_once: int
    show: Show
    blender: str = ""
    # Each job may take this many seconds.
    timeout: float | None = None

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        if len(jobs) == 1 and not jobs[0].needs_blender and not self.timeout:
            # It has no other job to harm, and a new process would be a third of a cached export's time.
            yield 0, jobs[0].run(partial(self.show, jobs[0].name))
            return
        waiting = list(enumerate(jobs))
        if self.at_once > 1:
            waiting.sort(key=lambda numbered: -numbered[1].size)
        running: dict[int, Worker] = {}
        try:
            while waiting or running:
                while waiting and len(running) < self.at_once:
                    position, job = waiting.pop(0)
                    running[position] = Worker(job, self.blender, self.timeout)
                time.sleep(_POLL_SECONDS)
                for position, worker in list(running.items()):
                    if worker.poll():
                        yield position, running.pop(position).outcome()
                    else:
                        self.show(worker.job.name, worker.fraction, worker.label)
        finally:
            for worker in running.values():
                worker.cancel()
