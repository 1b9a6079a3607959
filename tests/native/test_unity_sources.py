"""tools/compile_unity on real exports. $UNITY_SOURCES holds its options, which docs/development.md gives."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.native.cases import CASES, export_case
from tests.plants.garden import export_garden

OPTIONS = shlex.split(os.environ.get("UNITY_SOURCES", ""))
TOOL = Path(__file__).parents[2] / "tools" / "compile_unity"
pytestmark = pytest.mark.skipif(not OPTIONS, reason="needs Unity's sources and two compilers in $UNITY_SOURCES")


def compile_unity(*folders):
    return subprocess.run([sys.executable, TOOL, *folders, *OPTIONS], capture_output=True, text=True)


@pytest.fixture
def field(tmp_path):
    """With cliffs, UV maps, vertex colours, control mips, a normal map and the far shader."""
    recipe = CASES["modelled"].recipe | CASES["cliffs"].recipe
    case = CASES["modelled"]._replace(recipe=recipe, cliffs=True)
    return export_case(case, tmp_path / "Assets" / "field", "unity", control_mips=True, color_map=32, triangles=600)


def export_every_shader(assets):
    """Between them, these have every kind of surface, plants, the full material and a game's own code."""
    looks = CASES["variants"]._replace(recipe=CASES["stages"].recipe | CASES["variants"].recipe)
    custom = export_case(looks, assets / "looks", "unity", full_material=True) / "custom.hlsl"
    custom.write_text(custom.read_text().replace("// #define", "#define"))
    export_garden(assets / "garden", "unity", color_map=0)
    for name in "cave", "roads":
        export_case(CASES[name], assets / name, "unity", color_map=0)
    return [assets / name for name in ("looks", "garden", "cave", "roads")]


def test_every_script_and_shader_compiles(field):
    result = compile_unity(field, *export_every_shader(field.parent))
    assert result.returncode == 0 and "Editor: ok" in result.stdout, result
    assert all(f"{name}.shader" in result.stdout for name in ("far", "plants", "cave", "mouth", "road", "junction"))


def test_each_wrong_file_fails(field):
    (field / "far.shader").unlink()
    additions = {
        "Installer.cs": "class A { int B() => UnityEditor.AssetDatabase.NoSuchMember; }",
        "Loader~/Runtime/Plan.cs": "class C { public UnityEngine.Terrain NeedsItsModule() => null; }",
        "passes.hlsl": "#ifdef _DBUFFER_MRT3\nfloat D() { return OnlyWithDecals; }\n#endif",
    }
    for name, text in additions.items():
        (field / name).write_text((field / name).read_text("utf-8") + text + "\n", "utf-8")
    result = compile_unity(field)
    assert result.returncode == 1
    assert "'NoSuchMember'" in result.stdout and "'OnlyWithDecals'" in result.stdout
    assert "Runtime: ok" in result.stdout and "Runtime without modules: FAILED" in result.stdout
