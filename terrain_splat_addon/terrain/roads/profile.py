"""The heights along each road."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .line import CentreLine, Doubles, lower_envelope, slope_limited
from .network import LONGEST, Network, evened
from .shaping import inside_pads

# It returns the height of the natural ground at each X and Y, or NaN where there is none.
Ground = Callable[[Doubles, Doubles], Doubles]


def graded(lines: Sequence[CentreLine], ground: Ground) -> Network:
    """Give each line its final heights. One that follows the ground meets the roads before it at their height."""
    # Those that hold their own heights cannot give way, and nor can a pad.
    ordered = [evened(line) for line in sorted(lines, key=lambda line: line.road.follow_ground and not line.filled)]
    following = [number for number, line in enumerate(ordered) if line.road.follow_ground]
    samples = np.concatenate([np.zeros((0, 4)), *(ordered[number].points for number in following)])
    ends = np.cumsum([0, *(len(ordered[number].points) for number in following)])
    natural = ground(samples[:, 0], samples[:, 1]) if following else samples[:, 2]
    owners = np.repeat(following, np.diff(ends))
    junctions = _junctions(Network.of(ordered), samples, owners) if following else samples[:, :3]
    parts = dict(zip(following, map(slice, ends[:-1], ends[1:]), strict=True))
    for number, line in enumerate(ordered):
        heights = line.points[:, 2]
        if part := parts.get(number):
            heights = _bridged(line, natural[part])
            if not line.filled:
                heights = _followed(line, heights, _junction_heights(ordered, junctions[part]))
        if line.filled:
            heights = np.full(len(heights), _mean(line, heights))
        ordered[number] = replace(line, points=np.column_stack([line.points[:, :2], heights, line.points[:, 3]]))
    return Network.of(ordered)


def _junctions(network: Network, samples: Doubles, owners: np.ndarray) -> Doubles:
    """Return for each sample the earlier line that it lies on, or -1; and the segment's first point and the share."""
    found = np.full((len(samples), 3), -1.0)
    for points, segments in network.pairs(samples[:, 0], samples[:, 1], LONGEST / 2):
        earlier = network.line[segments] < owners[points]
        points, segments = points[earlier], segments[earlier]
        feet = network.feet(samples[points, 0], samples[points, 1], segments)
        # The nearest is written last.
        order = np.argsort(-feet.distance)
        order = order[(feet.distance <= feet.flat_width + LONGEST / 2)[order]]
        found[points[order]] = np.column_stack([network.line[segments], network.point[segments], feet.share])[order]
    pads = [number for number, line in enumerate(network.lines) if line.filled]
    insides = inside_pads([network.lines[number] for number in pads], samples[:, 0], samples[:, 1])
    for number, inside in zip(pads, insides, strict=True):
        found[inside] = number, 0, 0
    return found


def _junction_heights(lines: Sequence[CentreLine], junctions: Doubles) -> Doubles:
    heights = np.full(len(junctions), np.nan)
    for sample in np.flatnonzero(junctions[:, 0] >= 0):
        line, point, share = junctions[sample]
        before, after = lines[int(line)].points[int(point) : int(point) + 2, 2]
        heights[sample] = before + share * (after - before)
    # The next sample on either side is held too, so that the road starts to climb only past the junction.
    around = np.pad(heights, 1, constant_values=np.nan)
    return np.where(np.isfinite(heights), heights, np.fmax(around[:-2], around[2:]))


def _is_spanned(line: CentreLine) -> np.ndarray:
    spanned = np.zeros(len(line.points), bool)
    for span in line.spans:
        spanned |= (span.start < line.distances) & (line.distances < span.end)
    return spanned


def _bridged(line: CentreLine, natural: Doubles) -> Doubles:
    """Return the ground's heights, running straight across bridges, tunnels and whatever lies off the ground."""
    known = np.isfinite(natural) & ~_is_spanned(line)
    if not known.any():
        return line.points[:, 2]
    return np.interp(line.distances, line.distances[known], natural[known])


def _mean(line: CentreLine, heights: Doubles) -> float:
    return float(np.average(heights[:-1] + heights[1:], weights=np.diff(line.distances) + 1e-12) / 2)


def _followed(line: CentreLine, heights: Doubles, held: Doubles) -> Doubles:
    """Smooth the heights and limit their gradient, passing through those of `held` that are not NaN."""
    distances = line.distances
    count = len(distances)
    held = np.where(_is_spanned(line), np.nan, held)
    if line.closed:
        # With a lap on either side, the two ends of the middle lap agree.
        distances = np.concatenate([distances[:-1] - distances[-1], distances, distances[1:] + distances[-1]])
        heights, held = (np.concatenate([values[:-1], values, values[1:]]) for values in (heights, held))
    smoothing = min(line.road.smoothing, line.distances[-1])
    for _ in range(2):
        heights = _averaged(distances, heights, smoothing / 4)
    gradients = np.full(len(distances) - 1, line.road.max_gradient)
    is_held = np.isfinite(held)
    if is_held.any():
        away = lower_envelope(np.where(is_held, 0, np.inf), distances)
        missing = np.interp(distances, distances[is_held], (held - heights)[is_held])
        heights = heights + missing * (1 - away / max(smoothing, 1e-9)).clip(0, 1)
        # Two junctions that are too far apart in height win over the limit.
        straight = np.interp(distances, distances[is_held], held[is_held])
        gradients = np.maximum(gradients, np.abs(np.diff(straight)) / np.maximum(np.diff(distances), 1e-9))
    rise = np.concatenate([[0], np.cumsum(gradients * np.diff(distances))])
    heights = slope_limited(heights, rise)
    if is_held.any():
        heights = np.minimum(heights, lower_envelope(np.where(is_held, held, np.inf), rise))
        heights = np.maximum(heights, -lower_envelope(np.where(is_held, -held, np.inf), rise))
    return heights[count - 1 : 2 * count - 1] if line.closed else heights


def _averaged(distances: Doubles, heights: Doubles, radius: float) -> Doubles:
    """Return the mean within `radius`. That shrinks toward the ends, which so keep their heights."""
    radii = np.minimum(radius, np.minimum(distances - distances[0], distances[-1] - distances))
    around = distances + np.linspace(-1, 1, 17)[:, None] * radii
    return np.interp(around, distances, heights).mean(axis=0)
