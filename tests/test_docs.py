"""The manual's links lead somewhere, it names every setting, and the artist's pages use the sidebar's words."""

import re

import pytest

from terrain_splat_addon.terrain.brushes import settings as brushes
from terrain_splat_addon.terrain.model import export_settings, layer, light, road, rule, scatter, shading, stage
from terrain_splat_addon.terrain.model.schema import settings_of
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
        assert target.is_file()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(
    ("model", "page"),
    [
        (layer.Layer, "recipe.md"),
        (rule.Rule, "recipe.md"),
        (road.Road, "recipe.md"),
        (export_settings.ExportSettings, "recipe.md"),
        (shading.Shading, "shading.md"),
        (light.Light, "light.md"),
        (light.Sun, "light.md"),
        (stage.Stage, "shading.md"),
        (scatter.Scatter, "plants.md"),
    ],
)
def test_every_setting_is_documented(model, page):
    named = re.findall(r"`(\w+)", (REPO / "docs" / page).read_text("utf-8"))
    assert {field.name for field, _ in settings_of(model)} <= set(named)


def sidebar_words():
    """In lower case: the interface's own texts, and the label and choices of each setting."""
    source = "".join(path.read_text("utf-8") for path in (REPO / "terrain_splat_addon/blender").rglob("*.py"))
    words = re.findall(r'"([A-Z][^"\n]*?)(?:\.\.\.)?"', source)
    ranges = rule.HeightRange, rule.CurvatureRange, rule.FacingRange, rule.Near, rule.Noise, road.Road
    models = layer.Layer, rule.Rule, shading.Shading, export_settings.ExportSettings, brushes.Brush, brushes.TintBrush
    for model in *models, *ranges:
        for field, setting in settings_of(model):
            words += [setting.label or field.name.replace("color", "colour"), *(setting.choices or ())]
    return {word.replace("_", " ").lower() for word in words}


@pytest.mark.parametrize("page", ["artist-guide", "rules", "brushes", "looks", "joining", "exporting"])
def test_an_artists_page_uses_the_sidebars_words(page):
    text = (REPO / "docs" / f"{page}.md").read_text("utf-8")
    labels = {" ".join(label.lower().split()) for label in re.findall(r"\*\*([A-Z][^*]*)\*\*", text)}
    assert labels
    assert sorted(labels - sidebar_words()) == []
