"""Where a job gets its terrain from."""

import contextlib
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..base.inputs import note_input
from ..base.progress import Progress
from ..errors import TerrainError, naming
from ..export.layers.layer_set import shipped_spec
from ..export.prepare import prepared
from ..terrain.model.spec import TerrainSpec
from ..terrain.plants.kinds import Model
from ..terrain.snapshot import TerrainSnapshot
from ..terrain.weights.grid import Shape
from .receipts import Receipt


class LevelReading(NamedTuple):
    """This asks for a level's terrains to be read together. Separate jobs would cost the level's area squared."""

    # This has the folder of each terrain's last export, by the terrain's name.
    folders: dict[str, Path | None]
    overrides: Mapping[str, Any]
    use_cache: bool
    # The terrains wait in this folder, so that only one is in memory at a time.
    scratch: Path


@dataclass(frozen=True)
class Source:
    needs_blender: ClassVar[bool] = False
    # The path is None for the scene that is open in Blender.
    path: Path | None

    @property
    def size(self) -> int:
        """This is a rough measure of the work, so that the largest jobs can start first."""
        return 0

    def load(self, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
        raise NotImplementedError

    def read_level(self, reading: LevelReading, progress: Progress) -> "dict[str, Stored | TerrainError]":
        raise NotImplementedError

    def naming(self) -> contextlib.AbstractContextManager[None]:
        return naming(self.path) if self.path else contextlib.nullcontext()


@dataclass(frozen=True)
class InMemory(Source):
    snapshot: TerrainSnapshot

    def load(self, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
        return self.snapshot


@dataclass(frozen=True)
class Stored(Source):
    """This is a level's member that has been read, or that need not be read because its export is current."""

    # The file is None if the export is current.
    file: Path | None
    # It has only the layers that ship.
    spec: TerrainSpec
    control_shape: Shape
    # This is kept in the cache after the export. It is None without a cache.
    receipt: Receipt | None = None
    # These are the models of the whole level's plants and props.
    models: tuple[Model, ...] = ()
    inputs: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, snapshot: TerrainSnapshot, overrides: Mapping[str, Any], file: Path) -> "Stored":
        fitted = prepared(snapshot, overrides)
        spec = shipped_spec(fitted)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("wb") as stream:
                pickle.dump(snapshot, stream, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise TerrainError(f"{file}: cannot hold terrain {spec.name!r} for the export: {error.strerror}") from None
        return cls(None, file, spec, fitted.weights.shape, models=tuple(kind.model for kind in fitted.plants))

    def load(self, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
        assert self.file
        for path in self.inputs:
            note_input(path)
        try:
            with self.file.open("rb") as stream:
                return pickle.load(stream)
        except OSError as error:
            raise TerrainError(f"{self.file}: terrain {name!r} was held here: {error.strerror}") from None
