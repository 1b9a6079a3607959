"""The stages' textures."""

from ...errors import naming
from ..layers.pictures import encode_picture
from ..package import Package, target_stems


def add_stage_textures(package: Package, target: str) -> list[str]:
    """Return each stage's file, or "". A picture that several stages read in one colour space ships once."""
    stages = package.snapshot.spec.active_stages
    settings = package.settings
    pictures = [(stage.texture, stage.color_space) if stage.reads_texture else None for stage in stages]
    names: dict[object, str] = {None: ""}
    for number, (stage, picture) in enumerate(zip(stages, pictures, strict=True)):
        if picture not in names and stage.texture:
            with naming(f"stage {stage.name!r}"):
                texture = encode_picture(
                    stage.texture,
                    srgb=stage.color_space == "srgb",
                    target=target,
                    settings=settings,
                    cache=package.cache,
                    wrap=stage.wrap == "repeat",
                )
            names[picture] = package.files.add_texture(target_stems(f"stage{number}", settings)[target], texture)
    return [names[picture] for picture in pictures]
