"""The viewer as a process beside Blender, which may not use threads itself."""

import itertools
import threading
import time
from functools import partial
from pathlib import Path

from ...base.progress import Progress
from ...base.worker.process import Job, Worker
from .addresses import network_addresses
from .server import listening

_HEARTBEAT_SECONDS = 1


class ViewerProcess(Worker):
    """It serves until `cancel()`, or until this process ends. Only a `public` one answers other devices."""

    def __init__(self, folder: Path, *, public: bool = False, port: int = 0) -> None:
        self.folder = folder
        self.public = public
        super().__init__(Job("the viewer", partial(_serve, folder, public, port)))

    @property
    def addresses(self) -> list[str]:
        """This computer's, then those for other devices. There are none until `poll()` has found it listening."""
        return self.label.split() if self.label.startswith("http") else []


def _serve(folder: Path, public: bool, port: int, progress: Progress) -> None:
    with listening(folder, "0.0.0.0" if public else "127.0.0.1", port) as server:
        hosts = ["127.0.0.1", *(network_addresses() if public else [])]
        serving = progress.step(0, 1, " ".join(f"http://{host}:{server.server_address[1]}/" for host in hosts))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Telling of a change in progress fails once the parent is gone, however it ended.
        for beat in itertools.cycle((1, 0)):
            time.sleep(_HEARTBEAT_SECONDS)
            serving(beat)
