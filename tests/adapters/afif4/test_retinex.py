import numpy as np

from gibench.adapters.afif4.retinex import retinex_image, single_scale_retinex


def test_retinex_follows_equations_1_and_2():
    pixels = np.random.default_rng(0).integers(0, 256, (41, 41, 3), np.uint8)
    y, x = np.mgrid[-20:21, -20:21]
    surround = np.exp(-(x**2 + y**2) / 4.0**2)
    intensity = pixels + 1.0
    blurred = np.tensordot(surround / surround.sum(), intensity)
    expected = np.log(intensity[20, 20]) - np.log(blurred)
    np.testing.assert_allclose(single_scale_retinex(pixels, 4.0)[20, 20], expected, atol=1e-3)


def test_retinex_does_not_depend_on_the_brightness_of_the_light():
    dim = np.random.default_rng(0).integers(0, 64, (30, 40, 3), np.uint8)
    bright = 4 * dim + 3  # Four times the intensity, counted from 1.
    np.testing.assert_allclose(
        single_scale_retinex(dim, 5), single_scale_retinex(bright, 5), atol=1e-5
    )


def test_a_blank_image_stays_blank():
    assert np.ptp(retinex_image(np.full((50, 50, 3), 77, np.uint8))) == 0
