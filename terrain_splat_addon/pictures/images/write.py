"""Writing pictures."""

import io

from numpy.typing import NDArray


def png_bytes(pixels: NDArray) -> bytes:
    """Return a PNG of [row, column] or [row, column, channel]: 8 bits with 1 to 4 channels, or 16-bit grey."""
    from PIL import Image

    file = io.BytesIO()
    grey = pixels.ndim == 3 and pixels.shape[2] == 1
    Image.fromarray(pixels[..., 0] if grey else pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()
