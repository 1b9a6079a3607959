"""Progress and errors go to stderr, and results to stdout."""

import shutil
import sys


class Console:
    def __init__(self, quiet: bool = False, results: bool = True) -> None:
        self._quiet = quiet
        self._live = sys.stderr.isatty()
        self._results = results and not quiet
        self._steps: dict[str, tuple[int, str]] = {}
        self._width = 0

    def progress(self, job: str, fraction: float, label: str) -> None:
        """A terminal gets one line that changes, and a log one line a step."""
        step = (round(fraction * 100), label)
        before = self._steps.get(job)
        self._steps[job] = step
        if self._quiet or step == before:
            return
        if self._live:
            line = f"{step[0]:3}% {label}: {job}"[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)
        elif label not in ("Starting", "Done", before and before[1]):
            print(f"{step[0]:3}% {label}: {job}", file=sys.stderr, flush=True)

    def result(self, text: str) -> None:
        self.clear()
        if self._results:
            print(text, flush=True)

    def error(self, text: str) -> None:
        self.clear()
        print(f"error: {text}", file=sys.stderr, flush=True)

    def warning(self, text: str) -> None:
        """Print it to stderr, where the report that names it is not shown."""
        if not self._results:
            self.clear()
            print(f"warning: {text}", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
