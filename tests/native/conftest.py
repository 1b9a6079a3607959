import functools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.native.cases import CASES, export_case
from tests.support import require

STAND_INS = Path(__file__).parent / "unity"


@pytest.fixture(scope="session")
def generic(tmp_path_factory):
    """A case's generic export, which the reference shader draws."""
    root = tmp_path_factory.mktemp("generic")

    def export(name, **settings):
        folder = root / "_".join([name, *settings.values()]) / "exports" / "generic"
        return folder if folder.exists() else export_case(CASES[name], folder, "generic", **settings)

    return export


@pytest.fixture(scope="session")
def mcs():
    """Compiles C# files into `output`, with any warning an error."""
    require(shutil.which("mcs"), "Mono's C# compiler")

    def compile_to(output, *arguments):
        kind = "library" if output.suffix == ".dll" else "exe"
        command = ["mcs", "-warnaserror", f"-t:{kind}", f"-out:{output}", f"-lib:{output.parent}", *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return output

    return compile_to


def module_defines(folder, without=()):
    """What Unity defines for the assembly in `folder`, when the modules named in `without` are off."""
    rules = json.loads(next(folder.glob("*.asmdef")).read_text())["versionDefines"]
    return [f"-d:{rule['define']}" for rule in rules if rule["name"].removeprefix("com.unity.modules.") not in without]


@pytest.fixture(scope="session")
def assemblies(tmp_path_factory, mcs):
    """The folder of the loader as an export ships it, split as Unity splits it: the runtime sees no editor."""

    @functools.cache
    def build(*without):
        root = tmp_path_factory.mktemp("mono")
        loader = export_case(CASES["plain"], root / "Assets" / "field", "unity") / "Loader~"
        runtime, editor = (
            [*folder.glob("*.cs"), *module_defines(folder, without)]
            for folder in (loader / "Runtime", loader / "Editor")
        )
        mcs(root / "UnityEngine.dll", *STAND_INS.glob("UnityEngine*.cs"), "-r:System.Runtime.Serialization")
        mcs(root / "UnityEditor.dll", STAND_INS / "UnityEditor.cs", "-r:UnityEngine")
        mcs(root / "TerrainSplat.dll", *runtime, "-r:UnityEngine")
        mcs(root / "Importing.dll", *editor, "-r:UnityEngine,UnityEditor,TerrainSplat")
        mcs(root / "Driver.exe", STAND_INS / "Driver.cs", "-r:UnityEngine,UnityEditor,TerrainSplat,Importing")
        return root

    return build


def installer(project, exports, assemblies, mcs):
    """Return a function that runs those exports' installers as Unity does after an import, and gives their log."""
    for name in "UnityEngine.dll", "UnityEditor.dll", "TerrainSplat.dll":
        shutil.copy(assemblies() / name, project)
    (project / "Main.cs").write_text(
        "class P { static void Main() { foreach (var type in typeof(P).Assembly.GetTypes()) type.GetMethod("
        '"OnPostprocessAllAssets", (System.Reflection.BindingFlags)40)?.Invoke(null, new object[5]); } }'
    )
    sources = project / "Main.cs", *(folder / "Installer.cs" for folder in exports)
    program = mcs(project / "Main.exe", *sources, "-d:UNITY_EDITOR", "-r:UnityEngine,UnityEditor,TerrainSplat")
    return lambda: subprocess.run(["mono", program], cwd=project, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def run_unity(assemblies, tmp_path):
    """Imports and runs the project in `tmp_path` under Mono. Driver.cs lists the options."""

    def run(points=(), without=(), **options):
        shutil.rmtree(tmp_path / "Built Game", ignore_errors=True)
        arguments = [f"{key}={value}" for key, value in options.items()]
        arguments += [f"point={x},{y},{z}" for x, y, z in points]
        driver = assemblies(*without) / "Driver.exe"
        result = subprocess.run(["mono", driver, *arguments], cwd=tmp_path, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return json.loads(result.stdout)

    return run
