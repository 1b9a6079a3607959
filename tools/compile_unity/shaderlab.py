"""Compile each pass of an export's shaders against URP's library, for a few sets of keywords."""

import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from dxc import Dxc


class Build(NamedTuple):
    defines: str
    # The position of the keyword that is taken from each multi_compile line; a shorter line gives its last.
    choice: int
    # Keywords that hold this stay off, since lightmaps would hide the code for probes.
    without: str | None = None


BUILDS = (
    Build("SHADER_API_GLES3 SHADER_API_MOBILE UNITY_COLORSPACE_GAMMA", 0),
    Build("SHADER_API_METAL SHADER_API_MOBILE", 1, without="LIGHTMAP"),
    Build("SHADER_API_VULKAN SHADER_API_MOBILE", 2, without="LIGHTMAP"),
    Build("SHADER_API_GLES3 SHADER_API_MOBILE", 3, without="DYNAMICLIGHTMAP"),
    Build("SHADER_API_D3D11 SHADER_API_DESKTOP", 4),
)
# Unity's preprocessor expands a macro's arguments before it pastes them, and its instancing relies on that.
LANGUAGE = "-HV", "2018", "-flegacy-macro-expansion"
STAGES = {"vertex": "vs_6_0", "fragment": "ps_6_0"}
# Where Unity's includes rely on its own preprocessor and types.
PATCHES = (
    (rb"(#define .*)#error.*", rb"\1unsupported_on_this_platform"),
    (rb"\b(Texture(?:2D|3D|Cube)(?:Array)?)_(?:half|float)\b", rb"\1"),
    (rb"\buniform sampler2D\b", rb"uniform sampler2D_f"),
)


def compile_shaders(export: Path, packages: Path, dxc: Dxc, scratch: Path) -> list[bool]:
    """Whether each program compiled, with no warning in our files."""
    package = json.loads((packages / "com.unity.render-pipelines.universal" / "package.json").read_text("utf-8"))
    library = scratch / f"URP {package['version']}"
    if not library.exists():
        _copy_patched(packages, library / "Packages")
    common = [f"-I{library}", f"-I{export}", f"-DUNITY_VERSION={_version_number(package['unity'])}"]
    results = []
    for shader in sorted(export.glob("*.shader")):
        passes = re.findall(r'Name "(\w+)".*?HLSLPROGRAM(.*?)ENDHLSL', shader.read_text("utf-8"), re.S)
        if not passes:
            raise SystemExit(f"{shader} has no passes")
        for name, source in passes:
            programs = _programs(source, common)
            failures = []
            for arguments in programs:
                compiled, messages = dxc.compile(source.replace("#include_with_pragmas", "#include"), arguments)
                complaints = _complaints(messages, export)
                passed = compiled and not complaints
                results.append(passed)
                if not passed:
                    failures.append("\n    ".join([" ".join(arguments), *(complaints or [messages])]))
            outcome = f"{len(programs) - len(failures)} of {len(programs)}"
            print(f"{library.name}: {export.name}/{shader.name} {name}: {outcome}", *failures[:1], sep="\n", flush=True)
    if not results:
        raise SystemExit(f"{export} has no shaders")
    return results


def _complaints(messages: str, export: Path) -> list[str]:
    """Errors, and warnings in our files. Rounding to half precision is meant, and URP does it throughout."""
    lines = [line for line in messages.splitlines() if not re.search(r"warning: .* to smaller type '.*min16", line)]
    return [line for line in lines if "error:" in line or (line.startswith(str(export)) and "warning:" in line)]


def _copy_patched(packages: Path, folder: Path) -> None:
    for path in packages.glob("com.unity.render-pipelines.*/**/*.hlsl"):
        text = path.read_bytes()
        for pattern, replacement in PATCHES:
            text = re.sub(pattern, replacement, text)
        copy = folder / path.relative_to(packages)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text)


def _version_number(unity: str) -> str:
    """As UNITY_VERSION gives it: 2022.3 is 202230, and 6000.1 is 60010000."""
    major, minor = unity.split(".")
    return f"6{int(minor):03}0000" if int(major) >= 6000 else f"{major}{minor}0"


def _programs(source: str, common: list[str]) -> list[list[str]]:
    """DXC's arguments for each build and stage of a pass."""
    pragmas = _pragmas(source, common)
    programs = []
    for build in BUILDS:
        for stage, profile in STAGES.items():
            entry = next(words[1] for words in pragmas if words[0] == stage)
            names = [*build.defines.split(), f"SHADER_STAGE_{stage.upper()}", *_keywords(pragmas, stage, build)]
            defines = [f"-D{name}=1" for name in [*names, "UNITY_COMPILER_DXC"]]
            programs.append(["-T", profile, "-E", entry, *LANGUAGE, *common, "-DSHADER_TARGET=45", *defines])
    return programs


def _pragmas(source: str, common: list[str]) -> list[list[str]]:
    """The words of each #pragma that Unity would see."""
    source = re.sub(r"#include .*", "", source).replace("#include_with_pragmas", "#include")
    text = subprocess.run(["cpp", "-P", *common], input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.split() for line in re.findall(r"#pragma (.*)", text)]


def _keywords(pragmas: list[list[str]], stage: str, build: Build) -> list[str]:
    keywords = []
    for kind, *options in pragmas:
        if kind == "multi_compile_fog":
            options = ["_", "FOG_LINEAR", "FOG_EXP", "FOG_EXP2"]
        elif kind == "multi_compile_instancing":
            options = ["_", "INSTANCING_ON"]
        elif not re.fullmatch(rf"(multi_compile|shader_feature)(_local)?(_{stage})?", kind):
            continue
        elif len(options) == 1:
            options = ["_", *options]
        keyword = options[min(build.choice, len(options) - 1)]
        if keyword.strip("_") and not (build.without and build.without in keyword):
            keywords.append(keyword)
    return keywords
