"""The one way in which an image file becomes pixels."""

from __future__ import annotations

import bz2
import struct
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from gibench.errors import UnreadableImage
from gibench.lazy import np

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 300_000_000
"""Half as much again as the largest phone cameras take."""
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")

MISSING_FILE = "image file is missing"
NO_FACE = "no face"

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class Picture:
    """An image file, or the part of it that `crop` names as "left,top,right,bottom"."""

    path: str
    crop: str = ""

    def open(self) -> Image:
        """Decode to upright 8-bit RGB, or raise `UnreadableImage`."""
        from PIL.Image import DecompressionBombError

        opener = bz2.open if self.path.endswith(".bz2") else open
        try:
            with opener(self.path, "rb") as file, warnings.catch_warnings(action="ignore"):
                image = _to_rgb(_decode(file))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise UnreadableImage(MISSING_FILE) from error
        except PermissionError as error:
            raise UnreadableImage("image file may not be read") from error
        except DecompressionBombError as error:
            raise UnreadableImage(f"image is over {MAX_PIXELS // 10**6} megapixels") from error
        except MemoryError:
            raise
        except Exception as error:  # Pillow's parsers raise whatever a damaged field leads to.
            raise UnreadableImage("image cannot be decoded") from error
        return _crop(image, self.crop) if self.crop else image


def is_blank(image: Image) -> bool:
    """Whether an RGB image is all one colour, give or take the noise of compression."""
    low, high = np.transpose(image.getextrema())
    return bool((high - low <= 8).all())


def labelled_face(boxes: Sequence[Box], width: int, height: int) -> int:
    """The index of the face that the label is taken to describe: the most central one.

    Distance from the image's centre is counted in face widths, so that a speck near the centre
    does not win over the portrait's subject. A tie goes to the left face, whatever their order.
    """

    def off_centre(index: int) -> float:
        left, top, right, bottom = boxes[index]
        distance = abs(complex(left + right - width, top + bottom - height)) / 2
        return (distance + min(width, height) / 10) / max(right - left, 1)

    return min(range(len(boxes)), key=lambda index: (off_centre(index), tuple(boxes[index])))


def _decode(file: IO[bytes]) -> Image:
    from PIL import Image, ImageFile, ImageOps

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow warns at this size and refuses only at twice it.
    ImageFile.LOAD_TRUNCATED_IMAGES = False  # Some libraries turn this on for the whole process.
    image = Image.open(file, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    image.load()
    with suppress(SyntaxError, TypeError, ValueError, AttributeError, struct.error):
        ImageOps.exif_transpose(image, in_place=True)  # Damaged metadata leave the pixels usable.
    return image


def _crop(image: Image, crop: str) -> Image:
    """The part of the box that overhangs the image is black."""
    try:
        left, top, right, bottom = (round(float(edge)) for edge in crop.split(","))
    except (ValueError, OverflowError) as error:
        raise UnreadableImage("crop is not left,top,right,bottom") from error
    if max(left, 0) >= min(right, image.width) or max(top, 0) >= min(bottom, image.height):
        raise UnreadableImage("crop holds no part of the image")
    if (right - left) * (bottom - top) > MAX_PIXELS:
        raise UnreadableImage(f"crop is over {MAX_PIXELS // 10**6} megapixels")
    return image.crop((left, top, right, bottom))


def _to_rgb(image: Image) -> Image:
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys at 255, not scale them.
        grey = np.asarray(image)
        white = next((top for top in (1, 255, 65535) if grey.max() <= top), grey.max())
        image = Image.fromarray((grey.clip(0) * np.float32(255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
