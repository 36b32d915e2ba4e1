"""Single-scale retinex, which takes the lighting out of an image."""

from __future__ import annotations

from gibench.lazy import np

SURROUND = 0.1
"""G of equation 2, as a share of the image's shorter side. The paper gives no value."""


def single_scale_retinex(pixels: np.ndarray, surround: float) -> np.ndarray:
    """log I - log(F * I) in each channel (equation 1), where F = K exp(-r² / G²) (equation 2).

    `surround` is G in pixels. I counts from 1, so that black has a logarithm.
    """
    from scipy.ndimage import gaussian_filter

    intensity = pixels.astype(np.float32) + 1
    illumination = gaussian_filter(intensity, surround / np.sqrt(2), axes=(0, 1))
    return np.log(intensity) - np.log(illumination)


def retinex_image(pixels: np.ndarray) -> np.ndarray:
    """The retinex of an 8-bit image, with its middle 98% stretched over 8 bits again."""
    reflectance = single_scale_retinex(pixels, SURROUND * min(pixels.shape[:2]))
    low, high = np.percentile(reflectance, (1, 99))
    stretched = (reflectance - low) / max(high - low, 1e-3)
    return (stretched.clip(0, 1) * 255).round().astype(np.uint8)
