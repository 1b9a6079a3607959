"""Telling from their names which files make up a material."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import TerrainError
from ...pictures.images.color import has_alpha
from ...pictures.images.read import SUFFIXES, read_image
from ...pictures.images.source import ImageSource
from .map_names import ROLES, WORDS, MapName, channels_of, parse_name

# Of two files for one map, the lossless one is taken.
_LOSSY = (".jpg", ".jpeg", ".dds", ".webp")
# Base colour, colour or albedo in Unreal projects, but only where a material has no other: "rock_b" is a rock.
_ALBEDO_LETTERS = ("b", "c", "a")


@dataclass(frozen=True)
class MaterialFiles:
    name: str
    albedo: Path | None = None
    normal: Path | None = None
    normal_convention: str = "auto"
    height: Path | None = None
    height_channel: str = "auto"
    roughness: Path | None = None
    roughness_channel: str = "auto"
    invert_roughness: bool = False

    @property
    def files(self) -> list[Path]:
        """Its different files, the colour map first."""
        return [path for path in dict.fromkeys((self.albedo, self.normal, self.height, self.roughness)) if path]

    def layer_fields(self) -> dict[str, Any]:
        """Return the keyword arguments for a Layer, all but its id."""
        return {name: ImageSource(value) if isinstance(value, Path) else value for name, value in vars(self).items()}


class Recognised(NamedTuple):
    # Sorted by name.
    materials: list[MaterialFiles]
    # Pictures that lie beside a material, and are not understood.
    strays: list[Path]


# These are the files of one material.
Group = dict[Path, MapName]


def recognise_maps(paths: Iterable[Path]) -> list[MaterialFiles]:
    """Group each folder's pictures into materials."""
    return recognise_with_strays(paths).materials


def recognise_with_strays(paths: Iterable[Path]) -> Recognised:
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(map(Path, paths)):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            folders[path.parent].append(path)
    materials: list[MaterialFiles] = []
    strays: list[Path] = []
    for files in folders.values():
        groups = _grouped(files)
        # Where colour maps say that they are, a picture that says nothing is something else.
        strict = any(map(_is_understood, groups.values()))
        for key, group in groups.items():
            has_color = _names_albedo(group) or (len(group) > 1 and _plain_pictures(group))
            if not has_color and (strict or _extends_a_material(key, groups)):
                strays += [path for path, name in group.items() if not name.words or _holds_a_map(name)]
            else:
                materials += _materials(group)
    return Recognised(sorted(materials, key=lambda each: each.name.lower()), strays)


def _grouped(files: list[Path]) -> dict[str, Group]:
    """Group files by their material's name in lower case. The names beside one settle what it leaves open."""
    groups: dict[str, Group] = defaultdict(dict)
    for path in files:
        name = parse_name(path.stem)
        groups[name.material.lower()][path] = name
    for key, group in list(groups.items()):
        if not _names_albedo(group):
            del groups[key]
            for path, name in group.items():
                settled = _settled(path, name, group, groups)
                groups[settled.material.lower()][path] = settled
    return groups


def _settled(path: Path, name: MapName, own: Group, others: dict[str, Group]) -> MapName:
    """Return the name of a file whose own group has no colour map."""
    colored = [key for key, group in others.items() if _names_albedo(group)]
    if not name.material and name.words and len(colored) == 1:
        return name._replace(material=colored[0], variant="")
    longer = parse_name(name.material)
    if name.words and longer.words and longer.material.lower() in colored:
        # "mud_metallic_roughness" beside "mud_albedo"
        return name._replace(material=longer.material, words=longer.words + name.words)
    start = name.material[:-2]
    letter = name.material[-2:].lower()
    if not name.words and letter[:1] == "_" and letter[1:] in _ALBEDO_LETTERS:
        base = parse_name(start).material
        group = others.get(base.lower(), {})
        if group and not _names_albedo(group) and not _plain_pictures(group):
            return MapName(base, ("bc",))
    if name.variant and {each.words for each in own.values()} in ({("rough",)}, {("metal",)}):
        # "stone_rough_01" and "stone_rough_02" are stones.
        return MapName(path.stem)
    return name


def _is_understood(group: Group) -> bool:
    return _names_albedo(group) and any(name.words and not _is_albedo(name) for name in group.values())


def _extends_a_material(key: str, groups: dict[str, Group]) -> bool:
    """As "mud_wetness" does beside "mud_albedo". But "rock_a" beside "rock_d" is another rock."""
    start = re.sub(r"[\s_.-]+[^\s_.-]+$", "", key)
    return any(_is_albedo(name) and len(name.words[0]) > 1 for name in groups.get(start, {}).values())


def _names_albedo(group: Group) -> bool:
    return any(_is_albedo(name) for name in group.values())


def _is_albedo(name: MapName) -> bool:
    return any(ROLES[word] == "albedo" for word, _ in channels_of(name.words)[:1])


def _plain_pictures(group: Group) -> Group:
    return {path: name for path, name in group.items() if not name.words}


def _holds_a_map(name: MapName) -> bool:
    return any(ROLES[word] != "unused" for word, _ in channels_of(name.words))


def _materials(group: Group) -> Iterator[MaterialFiles]:
    """Yield one material for each variant of the colour map."""
    # ambientCG's preview is named after the material alone, so any true albedo outranks a plain picture.
    albedos = {path: name for path, name in group.items() if _is_albedo(name)} or _plain_pictures(group)
    first_path, first = next(iter((albedos or group).items()))
    material = first.material or re.sub(r"(?i)\.zip$", "", first_path.absolute().parent.name)
    variants = sorted({name.variant for name in albedos.values()}) or [""]
    for variant in variants:
        own = {path: name for path, name in albedos.items() if name.variant == variant}
        files = {path: name for path, name in group.items() if len(variants) == 1 or name.variant in (variant, "")}
        chosen: dict[str, Any] = {"albedo": min(own, key=_is_lossy)} if own else {}
        for role in "albedo", "normal", "height", "roughness":
            chosen |= _best(role, own if role == "albedo" else files, variant)
        if chosen:
            yield MaterialFiles(f"{material}_{variant}" if variant and len(variants) > 1 else material, **chosen)


def _best(role: str, files: Group, variant: str) -> dict[str, Any]:
    """Return the Layer fields for the file that serves best as that map, if any does."""
    candidates = []
    for path, name in files.items():
        for word, channel in channels_of(name.words):
            gloss = ROLES[word] == "gloss"
            if role == ("roughness" if gloss else ROLES[word]):
                convention = ("opengl", None, "directx").index(name.convention)
                rank = name.variant != variant, channel != "auto", gloss, convention, WORDS[ROLES[word]].index(word)
                candidates.append(((*rank, len(name.words), _is_lossy(path)), path, channel, gloss))
    for _, path, channel, gloss in sorted(candidates):
        if channel == "alpha" and _lacks_alpha(path):
            continue
        fields: dict[str, Any] = {role: path}
        if role in ("height", "roughness"):
            fields[f"{role}_channel"] = channel
        if gloss:
            fields["invert_roughness"] = True
        return fields
    return {}


def _is_lossy(path: Path) -> bool:
    return path.suffix.lower() in _LOSSY


def _lacks_alpha(path: Path) -> bool:
    """A file that cannot be read is reported later, when the layer is used."""
    with contextlib.suppress(TerrainError):
        return not has_alpha(read_image(ImageSource(path)))
    return False
