"""What one file's name says: the material, the maps that the file holds, and in which channels."""

import re
import unicodedata
from typing import NamedTuple

# These are the words for each map, the most telling first.
WORDS = {
    "albedo": (
        *("basecolor", "basecolour", "albedo", "color", "colour", "diffuse", "diff", "dif", "col", "alb", "basemap"),
        *("bc", "d"),
    ),
    "normal": ("normal", "normals", "nor", "norm", "nrm", "nrml", "nml", "nm", "n"),
    "height": ("height", "displacement", "displace", "disp", "depth", "ht", "dp", "bump", "h"),
    "roughness": ("roughness", "rough", "rgh", "r"),
    "gloss": ("glossiness", "gloss", "smoothness"),
    # Maps that a layer has no use for.
    "unused": (
        *(
            "ao",
            "mixedao",
            "occ",
            "occlusion",
            "ambientocclusion",
            "cavity",
            "curvature",
            "metal",
            "metallic",
            "metalness",
        ),
        *("spec", "specular", "specularlevel", "refl", "reflection", "ior", "fuzz", "sheen", "sss", "subsurface"),
        *("opacity", "alpha", "alphamasked", "transparency", "translucent", "translucency", "transmission"),
        *("emission", "emissive", "mask", "idmap", "overlay"),
    ),
    "preview": ("preview", "prev", "thumb", "thumbnail", "sphere"),
}
ROLES = {word: role for role, words in WORDS.items() for word in words}
CONVENTIONS = {"gl": "opengl", "opengl": "opengl", "ogl": "opengl", "dx": "directx", "directx": "directx"}
# Names of packed textures, and the maps in their red, green, blue and alpha.
PACKINGS = {
    **dict.fromkeys(("orm", "arm"), ("ao", "roughness", "metal")),
    **dict.fromkeys(("ord", "ordp", "ard", "orh"), ("ao", "roughness", "height")),
    **dict.fromkeys(("rma", "rmao", "rmo"), ("roughness", "metal", "ao")),
    **dict.fromkeys(("mra", "mrao", "mro"), ("metal", "roughness", "ao")),
    "ormh": ("ao", "roughness", "metal", "height"),
    "dpr": ("height", "roughness"),
    "maskmap": ("metal", "ao", "mask", "smoothness"),
}
_CHANNELS = ("red", "green", "blue", "alpha")
# Words that are written apart, though they are one.
_PHRASES = re.compile(
    r"(?<![a-z])(base(?=.colou?r)|ambient(?=.occlusion)|mixed(?=.ao)|mask(?=.map)|specular(?=.level))[\s_.-]", re.I
)
_KNOWN = {*ROLES, *CONVENTIONS, *PACKINGS}
_LONG_WORD = "|".join(sorted((word for word in (*ROLES, *CONVENTIONS) if len(word) > 1), key=len, reverse=True))
_JOINED_WORDS = re.compile(f"({_LONG_WORD})" + f"({_LONG_WORD})?" * 3 + "(?:map)?")
# This is what a download adds to every name: a resolution, a depth, a file type or a level of detail.
_TAG = re.compile(
    r"\d{1,2}k|256|512|1024|2048|4096|8192|\d{3,5}x\d{3,5}|hires|(8|16|32)bit|16|jpg|png|exr|tif|tga|map|lod\d"
)
# Substance Painter can add a colour space and a UDIM number, and Poliigon a workflow.
_TRAILER = re.compile(
    r"(_(Utility - )?(sRGB|Raw|Linear|ACEScg|Non-Color))?(\.1001)?$|(?:(?<=\dK)|(?<=HIRES))_(METALNESS|SPECULAR)$"
)
_VARIANT = re.compile(r"(var|v)?\d{1,3}|\(\d+\)")
_MAP_FIRST = re.compile(r"(basecolor|albedo|diffuse|normal|height|displacement|roughness|ao)[\s_.-]+(.+)", re.I)


class MapName(NamedTuple):
    material: str
    # These are empty if the name tells of no map.
    words: tuple[str, ...] = ()
    convention: str | None = None
    # This is what tells several colour maps of one material apart, such as "VAR2".
    variant: str = ""


def parse_name(stem: str) -> MapName:
    """Read from the end: "rough_rock_diff_1k" is the "diff" of "rough_rock"."""
    stem = _TRAILER.sub("", unicodedata.normalize("NFC", stem))
    stem = re.sub(r"^\d{1,2}[kK][\s_-](?=.)", "", stem)
    stem = _PHRASES.sub(r"\1", stem)
    tokens = _tokens(stem)
    found = _read_backwards(stem, tokens)
    if found.words:
        return found
    if tokens and _VARIANT.fullmatch(variant := tokens.pop()[0].lower()):
        numbered = _read_backwards(stem, tokens)
        if numbered.words:
            return numbered._replace(variant=variant.upper().strip("()"))
    if prefixed := _MAP_FIRST.fullmatch(found.material):
        return MapName(prefixed[2], (prefixed[1].lower(),))
    return found


def channels_of(words: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each map word of a name, with the channel that holds that map. "auto" is the whole picture."""
    roles = [ROLES[word] for word in words]
    if not words or "preview" in roles:
        return []
    if len(words) == 1 or roles[0] in ("albedo", "normal"):
        return list(zip(words, ("auto", "alpha"), strict=False))
    # Unity's MetallicSmoothness, and glTF's metallicRoughness under either of its names.
    if roles == ["unused", "gloss"]:
        return [(words[1], "alpha")]
    if roles == ["roughness", "unused"] and words[1].startswith("metal"):
        return [(words[0], "green")]
    return list(zip(words, _CHANNELS, strict=False))


def _tokens(stem: str) -> list[re.Match[str]]:
    """Return the words, without the tags at the end."""
    tokens = list(re.finditer(r"[^\s_.-]+", stem))
    while tokens and _TAG.fullmatch(tokens[-1][0].lower()):
        tokens.pop()
    return tokens


def _read_backwards(stem: str, tokens: list[re.Match[str]]) -> MapName:
    words: list[str] = []
    variant = ""
    count = len(tokens)
    while count:
        token = tokens[count - 1][0].lower()
        found, number = _words_in(token)
        if found:
            if _maps(words) and not _carries(found[0], _maps(words)[0]):
                break
            words, variant = found + words, variant or number
        elif not _TAG.fullmatch(token):
            break
        count -= 1
    material = stem[: tokens[count - 1].end()] if count else ""
    if not words:
        # "GrassAlbedo"
        for start in (match.start() for match in re.finditer(r"(?<=[a-z\d])[A-Z](?=..)", material)):
            words, variant = _words_in(material[start:].lower())
            if words:
                material = material[:start]
                break
    convention = next((CONVENTIONS[word] for word in words if word in CONVENTIONS), None)
    return MapName(material, _maps(words), convention, variant)


def _words_in(token: str) -> tuple[list[str], str]:
    """Return the words that make up all of `token`, as in "normheight" or "nrm16", and a number that is not a depth."""
    letters = token.rstrip("0123456789")
    number = token[len(letters) :]
    # "H2" and "R04" are more likely part of a material's name.
    if len(number) > 2 or (number and len(letters) < 3):
        return [], ""
    if letters in _KNOWN:
        words = [*PACKINGS.get(letters, (letters,))]
    elif joined := _JOINED_WORDS.fullmatch(letters):
        words = [word for word in joined.groups() if word]
    else:
        return [], ""
    return words, "" if number in ("16", "32") else number


def _maps(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in CONVENTIONS)


def _carries(earlier: str, later: str) -> bool:
    """Tell whether `earlier` is part of the map's name, as "alb" is in "alb_ht", rather than of the material's."""
    # A single letter is a variant here, as in "rock_d_height".
    carrier = len(earlier) > 1 and ROLES.get(earlier) in ("albedo", "normal")
    return carrier and ROLES[later] not in ("albedo", "normal")
