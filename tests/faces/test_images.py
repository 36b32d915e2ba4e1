import bz2
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

from gibench.errors import UnreadableImage
from gibench.faces.images import MISSING_FILE, Picture, is_blank, labelled_face

ORIENTATION = 0x0112
COLOURS = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [220, 220, 60]]], np.uint8)
UPRIGHT = COLOURS.repeat(32, axis=0).repeat(48, axis=1)
RAMP = np.tile(np.arange(256, dtype=np.uint8), (8, 1))

# How a camera stores an upright scene under each orientation of the EXIF standard.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def load(path, crop=""):
    image = Picture(str(path), crop).open()
    assert image.mode == "RGB"
    return np.asarray(image).astype(int)


def encoded(kind):
    file = io.BytesIO()
    noise = np.random.default_rng(0).integers(0, 256, (40, 40, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file, kind)
    return file.getvalue()


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert np.abs(found - expected).mean() < 4


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif", "ppm", "avif"])
def test_each_format_gives_the_same_pixels_under_a_non_ascii_path(tmp_path, suffix):
    path = tmp_path / f"Zoë 王芳.{suffix}"
    Image.fromarray(UPRIGHT).save(path)
    assert_close(load(path), UPRIGHT)


def test_the_content_decides_the_format_and_not_the_suffix(tmp_path):
    Image.fromarray(UPRIGHT).save(tmp_path / "a.jpg", "WEBP")
    assert_close(load(tmp_path / "a.jpg"), UPRIGHT)


def test_a_phone_photo_with_a_second_frame_gives_its_first(tmp_path):
    depth_map = Image.new("RGB", (8, 8))
    Image.fromarray(UPRIGHT).save(
        tmp_path / "a.jpg", "MPO", save_all=True, append_images=[depth_map]
    )
    assert_close(load(tmp_path / "a.jpg"), UPRIGHT)


def test_a_compressed_feret_file_is_unpacked(tmp_path):
    (tmp_path / "a.ppm.bz2").write_bytes(bz2.compress(b"P6 96 64 255\n" + UPRIGHT.tobytes()))
    assert (load(tmp_path / "a.ppm.bz2") == UPRIGHT).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation_is_undone(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    Image.fromarray(STORED[orientation]).save(tmp_path / f"a.{suffix}", exif=exif)
    assert_close(load(tmp_path / f"a.{suffix}"), UPRIGHT)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_damaged_exif_does_not_lose_the_image(tmp_path, suffix):
    Image.fromarray(UPRIGHT).save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0not a TIFF header")
    assert_close(load(tmp_path / f"a.{suffix}"), UPRIGHT)


def test_a_mistyped_exif_tag_does_not_stop_the_rotation(tmp_path):
    orientation = struct.pack("<HHIHH", ORIENTATION, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc\0")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    Image.fromarray(STORED[6]).save(tmp_path / "a.jpg", exif=exif)
    assert_close(load(tmp_path / "a.jpg"), UPRIGHT)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk_keeps_its_colours(tmp_path, suffix):
    inks = np.dstack([255 - UPRIGHT, np.zeros(UPRIGHT.shape[:2], np.uint8)])
    Image.frombytes("CMYK", (96, 64), inks.tobytes()).save(tmp_path / f"a.{suffix}")
    assert_close(load(tmp_path / f"a.{suffix}"), UPRIGHT)


@pytest.mark.parametrize(
    ("name", "grey"),
    [
        ("8.png", RAMP),
        ("16.png", RAMP.astype("<u2") * 257),
        ("16.pgm", RAMP.astype("<u2") * 257),
        ("big-endian.tif", (RAMP.astype("<u2") * 257).astype(">u2")),
        ("8-in-32.tif", RAMP.astype(np.int32)),
        ("float.tif", RAMP.astype(np.float32) / 255),
    ],
)
def test_greys_of_any_depth_are_scaled_and_not_clipped(tmp_path, name, grey):
    Image.fromarray(grey).save(tmp_path / name)
    assert (load(tmp_path / name) == RAMP[..., None]).all()


def png(width, height, depth, pixels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(pixels), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def test_16_bit_colour_is_scaled(tmp_path):
    rows = b"".join(b"\0" + (row.astype(int) * 257).astype(">u2").tobytes() for row in UPRIGHT)
    (tmp_path / "a.png").write_bytes(png(96, 64, 16, rows))
    assert (load(tmp_path / "a.png") == UPRIGHT).all()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_parts_become_white(tmp_path, mode):
    pixels = np.array([[[0, 0, 0, 0], [90, 90, 90, 255]]], np.uint8)
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    assert load(tmp_path / "a.png").tolist() == [[[255] * 3, [90] * 3]]


def test_a_missing_file_is_told_apart_from_a_broken_one(tmp_path):
    (tmp_path / "page.jpg").write_text("<html>404</html>")
    (tmp_path / "empty.jpg").touch()
    for path in ("", tmp_path / "absent.jpg", tmp_path / "page.jpg" / "a.jpg"):
        with pytest.raises(UnreadableImage, match=MISSING_FILE):
            load(path)
    for path in (tmp_path / "page.jpg", tmp_path / "empty.jpg", tmp_path):
        with pytest.raises(UnreadableImage, match="cannot be decoded"):
            load(path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF"])
def test_a_truncated_file_is_refused_whatever_pillow_was_told(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    whole = encoded(kind)
    (tmp_path / "a").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(UnreadableImage, match="cannot be decoded"):
        load(tmp_path / "a")


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF"]), st.integers(0, 200), st.integers(0, 255))
def test_a_damaged_header_gives_pixels_or_a_refusal(tmp_path, kind, place, byte):
    content = bytearray(encoded(kind))
    content[place] = byte
    (tmp_path / "a").write_bytes(content)
    try:
        outcome = Picture(str(tmp_path / "a")).open().mode
    except UnreadableImage:
        outcome = "refused"
    assert outcome in ("RGB", "refused")


@pytest.mark.parametrize("side", [17_400, 100_000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "a.png").write_bytes(png(side, side, 8, b""))
    with pytest.raises(UnreadableImage, match="over 300 megapixels"):
        load(tmp_path / "a.png")


def test_a_200_megapixel_header_is_within_the_limit(tmp_path):
    (tmp_path / "a.png").write_bytes(png(16_320, 12_240, 8, b"")[:45])
    with pytest.raises(UnreadableImage, match="cannot be decoded"):
        load(tmp_path / "a.png")


def test_a_crop_is_taken_and_padded_with_black(tmp_path):
    Image.fromarray(UPRIGHT).save(tmp_path / "a.png")
    assert (load(tmp_path / "a.png", "48,0,96.0,32") == COLOURS[0, 1]).all()
    assert load(tmp_path / "a.png", "-1,0,1,1").tolist() == [[[0, 0, 0], [200, 30, 30]]]


@pytest.mark.parametrize("crop", ["1,2,3", "a,b,c,d", "5,5,5,9", "100,0,120,9", "0,0,1e6,1e6"])
def test_an_impossible_crop_is_refused(tmp_path, crop):
    Image.fromarray(UPRIGHT).save(tmp_path / "a.png")
    with pytest.raises(UnreadableImage, match="crop"):
        load(tmp_path / "a.png", crop)


def test_only_an_image_of_one_colour_is_blank():
    assert is_blank(Image.new("RGB", (9, 9), "teal"))
    assert not is_blank(Image.fromarray(UPRIGHT // 8))


@pytest.mark.parametrize(
    ("subject", "other"),
    [
        ((80, 80, 170, 170), (0, 60, 110, 170)),  # A larger face at the edge.
        ((20, 50, 140, 170), (115, 115, 135, 135)),  # A speck at the very centre.
        ((20, 80, 110, 170), (140, 80, 230, 170)),  # A tie.
    ],
)
def test_the_labelled_face_is_the_central_one_in_any_order(subject, other):
    assert labelled_face([subject, other], 250, 250) == 0
    assert labelled_face([other, subject], 250, 250) == 1
