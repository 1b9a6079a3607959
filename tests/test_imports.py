"""Imports run one way, in the order that docs/architecture.md lists."""

import ast
import re

from tests.support import REPO

PACKAGE = REPO / "terrain_splat_addon"


def imports_by_part():
    """Each (top-level part, what it imports), where another package has its own name and ours have a dot."""
    for path in PACKAGE.rglob("*.py"):
        place = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((place[0], alias.name.split(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]
                if node.level in (0, len(place)):
                    yield from ((place[0], "." * bool(node.level) + name) for name in names)


def test_each_part_imports_only_those_listed_before_it():
    page = (REPO / "docs" / "architecture.md").read_text("utf-8")
    table = page.partition("## The package")[2].partition("\n## ")[0]
    order = [name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)", cell)]
    assert sorted(order) == sorted(path.stem for path in PACKAGE.iterdir() if not path.stem.startswith("__"))
    upward = {
        (part, imported)
        for part, imported in imports_by_part()
        if part in order and imported[1:] in order[order.index(part) + 1 :] and imported.startswith(".")
    }
    assert not upward


def test_only_the_blender_folder_and_the_api_import_blender():
    users = {part for part, imported in imports_by_part() if imported in ("bpy", "bpy_extras", "gpu", "mathutils")}
    assert users == {"blender", "api"}
