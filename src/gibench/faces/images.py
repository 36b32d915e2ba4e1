"""The one way in which an image file becomes pixels."""

from __future__ import annotations

import bz2
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gibench.errors import UnreadableImage
from gibench.lazy import np

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 300_000_000
"""Half as much again as the largest phone cameras take."""
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")

MISSING_FILE = "image file is missing"

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class Picture:
    """An image file, or the part of it that `crop` names as "left,top,right,bottom"."""

    path: str
    crop: str = ""

    def open(self) -> Image:
        """Decode to upright 8-bit RGB, or raise `UnreadableImage`."""
        from PIL import Image, ImageOps

        Image.MAX_IMAGE_PIXELS = None  # Its limit is under a phone's; ours is checked below.
        opener = bz2.open if self.path.endswith(".bz2") else open
        try:
            with opener(self.path, "rb") as file, warnings.catch_warnings(action="ignore"):
                image = Image.open(file, formats=FORMATS)
                if image.width * image.height > MAX_PIXELS:
                    raise UnreadableImage(f"image is over {MAX_PIXELS // 10**6} megapixels")
                image.load()
                ImageOps.exif_transpose(image, in_place=True)
        except FileNotFoundError as error:
            raise UnreadableImage(MISSING_FILE) from error
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            raise UnreadableImage("image cannot be decoded") from error
        rgb = _to_rgb(image)
        if not self.crop:
            return rgb
        left, top, right, bottom = (round(float(edge)) for edge in self.crop.split(","))
        return rgb.crop((left, top, right, bottom))


def labelled_face(boxes: Sequence[Box], width: int, height: int) -> int:
    """The index of the face that the label is taken to describe: the most central one.

    Distance from the image's centre is counted in face widths, so that a speck near the centre
    does not win over the portrait's subject.
    """

    def off_centre(index: int) -> float:
        left, top, right, bottom = boxes[index]
        distance = abs(complex(left + right - width, top + bottom - height)) / 2
        return (distance + min(width, height) / 10) / max(right - left, 1)

    return min(range(len(boxes)), key=off_centre)


def _to_rgb(image: Image) -> Image:
    from PIL import Image

    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255, not scale it.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
