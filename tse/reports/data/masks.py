"""The shapes that word clouds fill, as grids of cells in which words may go."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from tse.arrays import Bools
from tse.errors import InputError

_GRID = (200, 200)
_THINNEST = 9  # in cells: a stroke that holds only the smallest words
_LEAST_ROOM = 0.04  # of the grid


def speech_bubble() -> Bools:
    image = Image.new("1", (200, 160))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, 199, 131), radius=44, fill=1)
    pen.polygon([(38, 125), (26, 159), (92, 125)], fill=1)
    return np.array(image, bool)


def read_mask(path: Path) -> Bools:
    """An image's shape without its margins, and filled in if it is only an outline."""
    try:
        with Image.open(path) as opened:
            ink = _ink(ImageOps.exif_transpose(opened).convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"Can't read --mask {path} as a PNG, JPEG or like image: {error}"
        ) from error
    ink = ink.crop(ink.getbbox())
    scale = _GRID[0] / max(ink.size)
    size = max(round(ink.width * scale), 1), max(round(ink.height * scale), 1)
    # Any ink marks its cell, or a fine line would break up.
    shape = ink.resize(size, Image.Resampling.BOX).point(lambda level: 255 * (level > 0))
    if is_outline := _room(shape) < 0.25 * np.count_nonzero(np.asarray(shape)):
        shape = _filled(shape)
    if _room(shape) < _LEAST_ROOM * _GRID[0] * _GRID[1]:
        raise InputError(
            f"--mask {path} leaves no room for words. Use a solid dark shape or a closed outline, "
            "on white."
        )
    if is_outline:
        print(f"--mask {path} is an outline, so words fill its inside.", file=sys.stderr)
    return np.asarray(shape) > 0


def svg_path(shape: Bools) -> str:
    """A path that covers the shape, row by row."""
    edges = np.argwhere(np.diff(np.pad(shape, ((0, 0), (1, 1))))).reshape(-1, 4)
    return "".join(f"M{left} {y}H{right}v1H{left}z" for y, left, _, right in edges)


def _ink(image: Image.Image) -> Image.Image:
    """255 on the opaque part of a cut-out, or else on whatever isn't white."""
    red, green, blue, alpha = image.split()
    if 0 in (opaque := alpha.point(lambda level: 255 * (level > 127))).getextrema():
        return opaque
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    return darkest.point(lambda level: 255 * (level < 224))


def _room(shape: Image.Image) -> int:
    """How many cells lie well inside the shape."""
    eroded = ImageOps.expand(shape, _THINNEST).filter(ImageFilter.MinFilter(_THINNEST))
    return int(np.count_nonzero(np.asarray(eroded)))


def _filled(shape: Image.Image) -> Image.Image:
    """With all that can't be reached from outside it."""
    framed = ImageOps.expand(shape, 1)
    ImageDraw.floodfill(framed, (0, 0), 1)
    return ImageOps.crop(framed, 1).point(lambda level: 255 * (level != 1))
