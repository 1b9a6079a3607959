"""The previews' slow work runs in another process, so that painting never waits for it.

There is one job at a time for all the previews. Its key says what it was started for, and asking for another key ends
it. So a job whose inputs have changed needs no cancelling: its key is simply never asked for again.
"""

from collections.abc import Callable
from typing import TypeVar

from ...base.progress import Progress
from ...base.worker.process import Job, Worker

Result = TypeVar("Result")
# It returns the job's function, which can be pickled and takes the keyword `progress`.
Prepare = Callable[[], Callable[..., Result]]

_workers: dict[object, Worker] = {}


def has_ended(key: object) -> bool:
    return key in _workers and _workers[key].poll()


def run(key: object, name: str, prepare: Prepare[Result]) -> bool:
    """Start the job unless it has started, and tell whether it has ended. Messages call it by `name`."""
    if key not in _workers:
        cancel()
        _workers[key] = Worker(Job(name, prepare()))
    return has_ended(key)


def result(key: object, prepare: Prepare[Result]) -> Result:
    """Wait for the job with this key. If there is none, do its work in this process."""
    if key not in _workers:
        return prepare()(progress=Progress())
    try:
        return _workers[key].result()
    finally:
        cancel()


def cancel() -> None:
    while _workers:
        _workers.popitem()[1].cancel()
