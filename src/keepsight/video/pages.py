"""The pages of one image file, as upright grey or RGB arrays at full depth."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from keepsight.core.tiff_layout import TIFF_FAULTS, TIFF_SUFFIXES

UNREADABLE = (*TIFF_FAULTS, EOFError, SyntaxError, Image.DecompressionBombError)
OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B"}
PLAIN = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE, PHOTOMETRIC.RGB)


class Pages:
    """The file stays open, as finding a page means walking all before it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tiff: TiffFile | None = None
        self._images: dict[str, ImageFile.ImageFile] = {}

    def read(self, number: int, planes_on: int = 0) -> NDArray[Any]:
        """A page, or a later plane that follows its pixels with no header of its own."""
        if self._path.suffix.lower() in TIFF_SUFFIXES:
            with suppress(*(() if planes_on else UNREADABLE)):
                return self._read_tiff(number, planes_on)
        # Pillow also takes the TIFF pages that tifffile alone cannot, such as LZW and JPEG.
        image = self._at(number, "high bytes")
        deep = image.format != "BMP" and ";16" in str(image.tile[:1])
        pixels = _upright_array(image)
        if deep and pixels.ndim == 3:
            pixels = pixels.astype(np.uint16) << 8 | _low_bytes(self._at(number, "low bytes"))
        return pixels

    def close(self) -> None:
        for image in self._images.values():
            image.close()
        if self._tiff is not None:
            self._tiff.close()

    def _read_tiff(self, number: int, planes_on: int) -> NDArray[Any]:
        if self._tiff is None:
            self._tiff = TiffFile(self._path)
        page = self._tiff.pages[number].aspage()
        if page.imagewidth * page.imagelength > 2 * (Image.MAX_IMAGE_PIXELS or np.inf):
            raise Image.DecompressionBombError
        if planes_on:
            at = page.dataoffsets[0] + planes_on * page.nbytes
            kind = np.dtype(page.dtype).newbyteorder(self._tiff.byteorder)
            self._tiff.filehandle.seek(at)
            pixels = self._tiff.filehandle.read_array(kind, page.size).reshape(page.shape)
        else:
            pixels = page.asarray(maxworkers=1)
        return _as_shown(pixels, page)

    def _at(self, page: int, purpose: str) -> ImageFile.ImageFile:
        image = self._images.get(purpose)
        if image is None or image.tell() == page:  # a page that is loaded cannot be loaded again
            if image:
                image.close()
            image = self._images[purpose] = Image.open(self._path)
        image.seek(page)
        return image


def _as_shown(pixels: NDArray[Any], page: TiffPage) -> NDArray[Any]:
    if page.photometric not in PLAIN or page.tags.valueof("Orientation", 1) != 1:
        raise ValueError("a turned page, or another colour model")
    if page.axes[0] == "S":
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels = ~pixels
    elif page.photometric == PHOTOMETRIC.PALETTE and pixels.dtype == np.uint8:
        pixels = (np.asarray(page.colormap).T >> 8).astype(np.uint8)[pixels]
    return pixels if pixels.dtype in (np.uint8, np.uint16) else pixels.astype(np.float32)


def refusal(path: Path) -> ValueError:
    """Why this image cannot be read."""
    try:
        with Image.open(path) as image:
            image.load()
    except Image.DecompressionBombError:
        return ValueError(f"{path}: it is over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels")
    except UNREADABLE as error:
        return ValueError(f"{path}: not an image that can be read: {error}")
    return ValueError(f"{path}: its kind of pixels cannot be read")


def _upright_array(image: Image.Image) -> NDArray[Any]:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        return np.asarray(image).astype(np.uint16, copy=False)
    if image.mode in ("I", "F"):
        return np.asarray(image, np.float32)
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))


def _low_bytes(image: ImageFile.ImageFile) -> NDArray[Any]:
    """Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low."""

    def swapped(argument: Any) -> Any:
        if isinstance(argument, str):
            return re.sub(";16[BLN]", lambda order: OTHER_BYTE[order[0]], argument)
        return (swapped(argument[0]), *argument[1:])

    image.tile = [tile._replace(args=swapped(tile.args)) for tile in image.tile]
    return _upright_array(image)
