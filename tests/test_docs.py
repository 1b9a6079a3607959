"""The manual's links lead somewhere, it names every setting, and the artist's pages use the sidebar's words."""

import re

import pytest

from terrain_splat_addon.cli.parser import parse
from terrain_splat_addon.export.formats import records
from terrain_splat_addon.terrain.brushes import settings as brushes
from terrain_splat_addon.terrain.model import (
    export_settings,
    layer,
    light,
    road,
    rule,
    scatter,
    shading,
    shipping,
    stage,
)
from terrain_splat_addon.terrain.model.schema import settings_of
from terrain_splat_addon.terrain.rules import autoblend
from tests.support import REPO

PAGES = [REPO / "README.md", REPO / "CHANGELOG.md", *sorted((REPO / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name in ("README.md", "CHANGELOG.md", *re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def named_in(page):
    """The words that a page sets as code."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", (REPO / "docs" / page).read_text("utf-8")))))


@pytest.mark.parametrize(
    ("model", "page"),
    [
        (layer.Layer, "recipe.md"),
        (rule.Rule, "recipe.md"),
        (export_settings.ExportSettings, "recipe.md"),
        (rule.Near, "roads-and-caves.md"),
        (road.Road, "roads-and-caves.md"),
        (shading.Shading, "shading.md"),
        (stage.Stage, "shading.md"),
        (light.Light, "light.md"),
        (light.Sun, "light.md"),
        (scatter.Scatter, "scatter.md"),
        (shipping.Shipping, "scatter.md"),
    ],
)
def test_every_setting_is_documented(model, page):
    # The recipe's page says once that every part of a rule has `enabled`.
    assert {field.name for field, _ in settings_of(model)} - {"enabled"} - named_in(page) == set()


@pytest.mark.parametrize("record", [records.Manifest, records.TileEntry, records.MeshEntry, records.Report])
def test_every_key_of_an_export_is_documented(record):
    assert set(record.__annotations__) - {"run"} - named_in("export-format.md") == set()


@pytest.mark.parametrize("command", ["import", "export", "check", "view"])
def test_every_flag_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        parse([command, "--help"], "terrain-splat")
    flags = set(re.findall(r"(?m)^  --([\w-]+)", capsys.readouterr().out))
    given = set(re.findall(r"--(?:no-(?!cache))?([\w-]+)", (REPO / "docs/cli.md").read_text("utf-8")))
    # The page says that each of these settings is a flag.
    settings = named_in("levels.md" if command == "import" else "recipe.md")
    assert flags
    assert {flag for flag in flags - given if flag.replace("-", "_") not in settings} == set()


def test_every_benchmark_is_quoted():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    quoted = {*re.findall(r"benchmarks\.(\w+)", text), *named_in("speed.md")}
    assert {path.stem for path in (REPO / "benchmarks").glob("[a-z]*")} - quoted == set()


def sidebar_words():
    """In lower case: the interface's own texts, and the label and choices of each setting."""
    source = "".join(path.read_text("utf-8") for path in (REPO / "terrain_splat_addon/blender").rglob("*.py"))
    words = re.findall(r'"([A-Z][^"\n]*?)(?:\.\.\.)?"', source)
    ranges = rule.HeightRange, rule.CurvatureRange, rule.FacingRange, rule.Near, rule.Noise, road.Road
    models = layer.Layer, rule.Rule, shading.Shading, export_settings.ExportSettings, brushes.Brush, brushes.TintBrush
    others = scatter.Scatter, shipping.Shipping, light.Light, light.Sun, autoblend.HeightBlend
    for model in *models, *ranges, *others:
        for field, setting in settings_of(model):
            words += [
                setting.label.partition(" (")[0] or field.name.replace("color", "colour"),
                *(setting.choices or ()),
            ]
    return {word.replace("_", " ").lower() for word in words}


@pytest.mark.parametrize(
    "page", ["artist-guide", "rules", "brushes", "roads", "plants", "looks", "joining", "exporting"]
)
def test_an_artists_page_uses_the_sidebars_words(page):
    text = (REPO / "docs" / f"{page}.md").read_text("utf-8")
    labels = {" ".join(label.lower().split()) for label in re.findall(r"\*\*([A-Z][^*]*)\*\*", text)}
    assert labels
    assert sorted(labels - sidebar_words()) == []
