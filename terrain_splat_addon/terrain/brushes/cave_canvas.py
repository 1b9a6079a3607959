"""The canvas of the faces that cannot be seen from above. A dab on it is a ball."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..caves.lattice import Numbers
from ..caves.weights import CaveLayers, covering
from ..ground.surface import Floats, Surface
from ..model.spec import TerrainSpec
from ..rules.evaluate import base_layer
from ..rules.ranges import within_heights, within_slopes
from .dab import Dab, Stamp, faded, tangents
from .effects import Effect, Erase, Replace, Smooth, UnderBrush
from .settings import Brush

# A face is spared if the dab's centre lies behind it by more than this share of their distance, and a cell.
_BEHIND = 0.4


class CaveCanvas:
    """It changes `paint`, which is [layer, site]. Points are in the terrain's object space."""

    def __init__(self, spec: TerrainSpec, surface: Surface, layers: CaveLayers, paint: Floats, effect: Effect) -> None:
        self.layers = layers
        self.paint = paint
        self.is_changed = False
        self._surface = surface
        self._effect = effect
        self._sites = layers.sites
        # The effects want the layers in the order of their ids.
        self._order = np.argsort(layers.ids)
        self._locked = np.array([layer.locked for layer in spec.layers])[self._order]
        self._base = base_layer(spec).id
        # This is how far the stroke has moved each site, unless its dabs build up.
        self._reached = np.zeros(paint.shape[1], np.float32)

    @cached_property
    def _to_world(self) -> NDArray[np.float64]:
        """It turns directions of terrain space."""
        return self._surface.matrix[:3, :3] / self._sites.scale

    def dab(self, brush: Brush, dab: Dab, stamp: Stamp | None, strength: float, *, builds_up: bool) -> None:
        sites = self._sites
        radius = max(dab.radius, sites.cell)
        away = sites.away_from(dab.centre)
        distances = np.sqrt(np.einsum("sa,sa->s", away, away))
        touched = np.flatnonzero((distances < 1.5 * radius + sites.cell) & (sites.hidden > 0))
        away, distances = away[touched], distances[touched]
        is_in_front = np.einsum("sa,sa->s", away, sites.normals[touched]) < _BEHIND * distances + sites.cell
        if stamp is None:
            amount = faded(brush, distances / np.float32(radius), radius / sites.cell)
        else:
            normal = self._to_world @ sites.normals[sites.nearest(dab.centre)[0]]
            right, up = tangents(normal, dab.turn) @ self._to_world @ away.T / radius
            amount = stamp.sample(right, up, 2 * radius / sites.cell)
        amount = amount * is_in_front * self._limits(brush, touched) * np.float32(strength)
        if not builds_up:
            reached = self._reached[touched]
            self._reached[touched] = np.maximum(reached, amount)
            amount = np.maximum(amount - reached, 0) / np.maximum(1 - reached, np.float32(1e-9))
        self._apply(touched, amount)

    def fill(self, brush: Brush) -> None:
        touched = np.flatnonzero(self._sites.hidden)
        self._apply(touched, self._limits(brush, touched) * np.float32(brush.strength))

    def _limits(self, brush: Brush, touched: Numbers) -> Floats:
        sites = self._sites
        mask = np.ones(len(touched), np.float32)
        if brush.height.enabled:
            heights = (sites.positions[touched] - sites.offset * sites.scale) @ self._to_world[2]
            mask *= within_heights((heights + self._surface.matrix[2, 3]).astype(np.float32), brush.height)
        if brush.slope.enabled:
            rise = (sites.normals[touched] @ self._to_world[2]).clip(-1, 1)
            mask *= within_slopes(np.degrees(np.arccos(rise)).astype(np.float32), brush.slope)
        return mask

    def _apply(self, touched: Numbers, amount: Floats) -> None:
        touched, amount = touched[amount > 0], amount[amount > 0]
        if not len(touched):
            return
        effect = self._effect
        ids = np.array(self.layers.ids, np.uint16)[self._order]
        rules = self.layers.rules[:, touched][self._order, None]
        under = UnderBrush(ids, self._shown(touched), lambda: rules, self._locked, self._base)
        if isinstance(effect, Smooth):
            beside = self._sites.neighbours[:, touched]
            goal = under.keeping_locked(np.mean([self._shown(np.where(each < 0, touched, each)) for each in beside], 0))
        elif isinstance(effect, Erase) and not under.weights[self._locked].any():
            goal = np.zeros_like(rules)
        else:
            goal = effect.goal(under)
        if isinstance(effect, Replace):
            # Where there is nothing to replace, the rules stay live.
            amount = amount * (under.weights[under.plane(effect.old), 0] > 0)
        place = np.ix_(self._order, touched)
        self.paint[place] += (goal[:, 0] - self.paint[place]) * amount
        self.is_changed = True

    def _shown(self, sites: Numbers) -> Floats:
        return covering(self.paint[:, sites], self.layers.rules[:, sites])[self._order, None]
