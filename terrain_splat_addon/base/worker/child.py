"""The child's side, run as a script by Python or by Blender."""

import importlib.util
import os
import pickle
import sys
import tempfile
import traceback
import types
from pathlib import Path


def load_package(name: str) -> None:
    """Import the package under the name that it has in the parent, which for an extension no import would find."""
    parts = name.split(".")
    for length in range(1, len(parts)):
        sys.modules.setdefault(parent := ".".join(parts[:length]), types.ModuleType(parent))
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def spare_runtime(python: Path, windows: Path) -> Path | None:
    """Blender's C++ runtime, which the ASTC encoder needs and Blender's python.exe does not see.

    It is only for a Windows that has none, since it may be older than the one that a wheel was built with.
    """
    if (windows / "System32" / "msvcp140.dll").exists():
        return None
    return next((folder / "blender.crt" for folder in python.parents if (folder / "blender.crt").is_dir()), None)


def run(package: str, folder: Path) -> None:
    # The parent holds the other end of this pipe and never reads it. A write fails once the parent is gone.
    lifeline = os.dup(1)
    os.dup2(2, 1)
    # The parent removes its folder, whatever Blender leaves there.
    os.environ["TMPDIR"] = os.environ["TEMP"] = tempfile.tempdir = str(folder)
    if sys.platform == "win32" and (runtime := spare_runtime(Path(sys.executable), Path(os.environ["SYSTEMROOT"]))):
        os.add_dll_directory(str(runtime))
    load_package(package)
    shown = ""

    def show(fraction: float, label: str) -> None:
        nonlocal shown
        if (line := f"{fraction:.2f} {label}\n") != shown:
            shown = line
            os.write(lifeline, b".")
            with (folder / "progress").open("a", encoding="utf-8") as file:
                file.write(line)

    outcome = pickle.loads((folder / "job").read_bytes()).run(show)
    (folder / "partial").write_bytes(pickle.dumps(outcome))
    (folder / "partial").replace(folder / "result")


if __name__ == "__main__":
    status = 1
    try:
        run(sys.argv[-2], Path(sys.argv[-1]))
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        # Blender's own shutdown is slow, and the module's can hang.
        sys.stderr.flush()
        os._exit(status)
