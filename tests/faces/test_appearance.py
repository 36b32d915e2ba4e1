import numpy as np
import pytest
from PIL import Image

from gibench.faces.appearance import to_lab
from gibench.faces.tflite import Window


def test_lab_has_the_published_values_of_white_grey_and_the_primaries():
    rgb = np.array([[255, 255, 255], [119, 119, 119], [0, 0, 0], [255, 0, 0], [0, 0, 255]])
    expected = [[100, 0, 0], [50, 0, 0], [0, 0, 0], [53.24, 80.09, 67.2], [32.3, 79.19, -107.86]]
    np.testing.assert_allclose(to_lab(rgb), expected, atol=0.05)


@pytest.mark.parametrize("across", [60, 500, 200j, 150 - 150j])
def test_a_window_shows_and_masks_a_spot_where_it_places_it(across):
    window = Window(300 + 250j, across)
    spot = window.place(np.array(0.25 - 0.125j)).item()
    x, y, half = round(spot.real), round(spot.imag), round(abs(across) / 20)
    image = Image.new("L", (700, 600))
    image.paste(255, (x - half, y - half, x + half, y + half))
    square = complex(x, y) + half * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])

    for found in (window.cut(image, 64) > 127, window.mask([square], 64)):
        assert np.argwhere(found).mean(axis=0) + 0.5 == pytest.approx([24, 48], abs=1)
