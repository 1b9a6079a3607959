"""Splat maps, masks and id maps as paint. Each reader gives the paint, and notes for the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...base.limits import check_control_size
from ...errors import TerrainError
from ...pictures.images.color import Floats, color_of, has_alpha, is_grey, to_unit
from ...pictures.images.picture import Picture
from ...pictures.images.raw import SAMPLE_TYPES, RawLayout
from ...pictures.images.read import image_size, read_picture
from ...pictures.images.resample import resample_texels, texel_taps
from ...pictures.images.source import ImageSource
from ..weights.grid import BLOCK, BlockKey, Shape, WeightGrid, quantize

Imported = tuple[WeightGrid, list[str]]

# Weights "already sum to 255" when this share of the painted texels is this close, which allows for rounding.
SUM_SHARE, SUM_TOLERANCE = 0.9, 0.03
# How far a mask's colours may stray from one hue, which allows for JPEG.
_HUE_TOLERANCE = 0.15
_LISTING = "(map_layers in a recipe, or layers in a script)"


class _SparsePlane(dict[BlockKey, NDArray]):
    """One layer's unnormalised weights: the blocks that hold any, as stored or as floats."""

    def __init__(self, plane: NDArray, shape: Shape) -> None:
        if plane.shape != shape:
            plane = resample_texels(_weights(plane), shape)
        for row, top in enumerate(range(0, shape[0], BLOCK)):
            band = plane[top : top + BLOCK]
            for column in np.unique(np.flatnonzero(band.max(axis=0) > 0) // BLOCK).tolist():
                self[row, column] = band[:, column * BLOCK : (column + 1) * BLOCK].copy()


def read_splatmaps(
    sources: Sequence[ImageSource],
    layer_ids: Sequence[int],
    shape: Shape | None = None,
    *,
    aspect: float = 1.0,
    listed: bool = False,
) -> Imported:
    """Read the maps' channels, in order, as the weights of `layer_ids`.

    `aspect` is the ground's width over its depth. With `listed`, the user has said which layers the channels are.
    """
    # A lone map holds all the layers. Of several, the last is usually padded to four channels like the others.
    layout = RawLayout(aspect=aspect, weight_channels=min(max(len(layer_ids), 3), 4))
    shape, notes = _control_shape(sources, shape, layout)
    channels: list[_SparsePlane] = []
    # The maps whose alpha is opaque throughout, by the place that it would take among the channels.
    opaque: list[tuple[int, ImageSource]] = []
    without_alpha: list[ImageSource] = []
    for source in sources:
        pixels = read_picture(source, layout).pixels
        if has_alpha(pixels) and to_unit(pixels[..., -1].min(keepdims=True)) == 1:
            pixels = color_of(pixels)
            opaque.append((len(channels) + pixels.shape[-1], source))
        elif pixels.shape[-1] == 3:
            without_alpha.append(source)
        channels += [_SparsePlane(pixels[..., channel], shape) for channel in range(pixels.shape[-1])]

    only_alpha = len(opaque) == 1 and not any(channels) and opaque[0][0] < len(layer_ids)
    if opaque and not only_alpha and (len(channels) >= len(layer_ids) or (any(channels) and _sum_to_one(channels))):
        notes += [f"{source.path.name}: alpha is opaque throughout, so it is not a layer" for _, source in opaque]
    elif opaque:
        if any(channels) or len(opaque) > 1:
            raise TerrainError(
                f"{opaque[0][1]}: alpha is opaque throughout, but the other weights do not sum to 255, so it may or "
                f"may not be a layer; save the map without alpha, or name the other channels' layers {_LISTING}"
            )
        place, source = opaque[0]
        channels.insert(place, _SparsePlane(np.full(shape, 255, np.uint8), shape))
        notes.append(f"{source.path.name}: only alpha holds weight, so its layer covers everything")
    if (missing := len(layer_ids) - len(channels)) > 0:
        if without_alpha and without_alpha[0] != sources[-1] and not listed and not _sum_to_one(channels):
            raise TerrainError(
                f"{without_alpha[0]}: it has no alpha and the weights do not sum to 255, so a fourth layer may have "
                f"been lost, which would shift all later ones; save it with alpha, or name the layers {_LISTING}"
            )
        notes += [f"{source.path.name} has no alpha, so it holds three layers, not four" for source in without_alpha]
        notes.append(f"the splat maps have {len(channels)} channels, so the last {missing} of the layers get no paint")
    if spare := sum(map(bool, channels[len(layer_ids) :])):
        notes.append(f"{spare} of the splat maps' channels hold weight but have no layer, and are ignored")
    return _normalised(dict(zip(layer_ids, channels, strict=False)), shape), notes


def read_masks(
    sources_by_layer_id: Mapping[int, ImageSource], shape: Shape | None = None, *, aspect: float = 1.0
) -> Imported:
    """Each grey picture is one layer's weight. What they lack of 1 stays unpainted, and shows what lies beneath."""
    layout = RawLayout(aspect=aspect, weight_channels=1)
    shape, notes = _control_shape(list(sources_by_layer_id.values()), shape, layout)
    planes = {}
    for layer_id, source in sources_by_layer_id.items():
        planes[layer_id] = _SparsePlane(_mask_plane(source, read_picture(source, layout).pixels, notes), shape)
    return _normalised(planes, shape, covering=False), notes


def _mask_plane(source: ImageSource, pixels: NDArray, notes: list[str]) -> NDArray:
    has_transparency = has_alpha(pixels) and np.ptp(pixels[..., -1]) > 0
    if has_transparency and _is_one_color_where_visible(pixels):
        notes.append(f"{source.path.name} is one colour on transparency, so its alpha is read as the mask")
        return pixels[..., -1]
    plane = pixels[..., 0]
    if not is_grey(pixels):
        stride = 1 + max(pixels.shape) // 512
        colors = to_unit(color_of(pixels)[::stride, ::stride]).reshape(-1, 3)
        totals = colors.sum(axis=0)
        channel = int(totals.argmax())
        hue = totals / max(totals[channel], 1e-9)
        if np.quantile(np.abs(colors - colors[:, channel, None] * hue), 0.999) > _HUE_TOLERANCE:
            raise TerrainError(f"{source}: a mask must be grey or one colour on black; import this as a splat map")
        plane = pixels[..., channel]
        notes.append(f"{source.path.name} is one colour on black, so its strongest channel is read as the mask")
    return to_unit(plane) * to_unit(pixels[..., -1]) if has_transparency else plane


def read_id_map(
    source: ImageSource, layer_ids: Sequence[int], shape: Shape | None = None, *, aspect: float = 1.0
) -> Imported:
    """Each pixel's value is a position in `layer_ids`. At another size the layers' shares are resampled."""
    layout = RawLayout(aspect=aspect, weight_channels=1)
    shape, notes = _control_shape([source], shape, layout)
    positions = _positions(source, read_picture(source, layout), len(layer_ids), notes)
    ids = np.array(layer_ids, np.uint16)
    down, across = texel_taps(positions.shape[0], shape[0]), texel_taps(positions.shape[1], shape[1])
    paint = WeightGrid(shape)
    for _, window in paint.block_windows():
        (rows, row_taps) = down.part(window.slices[0])
        (columns, column_taps) = across.part(window.slices[1])
        under = ids[positions[rows, columns]]
        present = np.flatnonzero(np.bincount(under.ravel())).astype(np.uint16)
        shares = np.stack([column_taps.along_rows(row_taps.along_columns(under == each)) for each in present])
        paint.write(window, quantize(present, shares))
    return paint, notes


def paint_of_planes(planes: Mapping[int, Floats], shape: Shape, *, covering: bool) -> WeightGrid:
    """Make paint from weights by layer id. Unless they are `covering`, what they lack of 1 stays unpainted."""
    sparse = {layer_id: _SparsePlane(plane, shape) for layer_id, plane in planes.items()}
    return _normalised(sparse, shape, covering=covering)


def _control_shape(sources: Sequence[ImageSource], shape: Shape | None, layout: RawLayout) -> tuple[Shape, list[str]]:
    """`shape`, or else the largest source's, with a note for each source that differs from it."""
    if not sources:
        raise TerrainError("there is no map to import")
    sizes = [_size(source, layout) for source in sources]
    largest = max(range(len(sizes)), key=lambda index: sizes[index][0] * sizes[index][1])
    height, width = shape or sizes[largest][::-1]
    try:
        check_control_size(width, height, str(sources[largest]))
    except TerrainError as error:
        raise TerrainError(f"{error}; resize the picture, or give a control_size to resample it to") from None
    notes = [
        f"{source.path.name} resampled from {size[0]} x {size[1]} to {width} x {height}"
        for source, size in zip(sources, sizes, strict=True)
        if size != (width, height)
    ]
    return (height, width), notes


def _size(source: ImageSource, layout: RawLayout) -> tuple[int, int]:
    if source.path.suffix.lower() not in SAMPLE_TYPES:
        return image_size(source)
    height, width, _ = read_picture(source, layout).pixels.shape
    return width, height


def _weights(stored: NDArray) -> Floats:
    """Floats keep values above 1, since only their ratios count."""
    return np.maximum(stored, 0) if stored.dtype.kind == "f" else to_unit(stored)


def _sum_to_one(channels: list[_SparsePlane]) -> bool:
    painted = whole = 0
    for key in set().union(*channels):
        total = np.sum([_weights(channel[key]) for channel in channels if key in channel], axis=0)
        painted += np.count_nonzero(total)
        whole += np.count_nonzero(np.abs(total - 1) <= SUM_TOLERANCE)
    return whole >= SUM_SHARE * painted


def _is_one_color_where_visible(pixels: NDArray) -> bool:
    return not np.ptp(color_of(pixels)[pixels[..., -1] > 0], axis=0).any()


def _normalised(planes: Mapping[int, _SparsePlane], shape: Shape, *, covering: bool = True) -> WeightGrid:
    """Paint from `planes`, which are emptied on the way to save memory.

    Unless they are `covering`, weights are only ever scaled down, or up by their rounding.
    """
    present = defaultdict(list)
    for layer_id in sorted(planes):
        for key in planes[layer_id]:
            present[key].append(layer_id)
    paint = WeightGrid(shape)
    for key, ids in sorted(present.items()):
        weights = np.stack([_weights(planes[layer_id].pop(key)) for layer_id in ids])
        total = weights.sum(axis=0)
        least = 0 if covering else 1 - np.maximum(np.count_nonzero(weights, axis=0) - 1, 0) / 255 - 1e-6
        patch = quantize(np.array(ids, np.uint16), weights / np.where(total > least, total, 1))
        paint.write(paint.block_window(key), patch)
    return paint


def _positions(source: ImageSource, picture: Picture, layer_count: int, notes: list[str]) -> NDArray[np.uint8]:
    color = color_of(picture.pixels)
    values = color[..., 0]
    if picture.palette_indices is not None:
        # A PNG optimiser turns a grey id map into a palette of those greys, in any order.
        if not (is_grey(color) and values.max() < layer_count):
            values = picture.palette_indices
            notes.append(f"{source.path.name} has a palette, so a colour's position in it is read as the layer")
    elif not is_grey(color) and color[..., 1:].any():
        raise TerrainError(f"{source}: an id map must be grey or have a palette, but this one is in colour")
    wrong = (values < 0) | (values >= layer_count)
    if values.dtype.kind == "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise TerrainError(
            f"{source}: id {values[row, column]:g} at column {column}, row {row} is not a layer; "
            f"with {layer_count} layers the ids are 0 to {layer_count - 1}"
        )
    return values.astype(np.uint8)
