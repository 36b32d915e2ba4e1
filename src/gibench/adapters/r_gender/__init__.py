"""The R package `gender`: its three historical methods, run natively or in R."""

from gibench.adapters.r_gender.methods import GenderIpums, GenderNapp, GenderSsa

__all__ = ["GenderIpums", "GenderNapp", "GenderSsa"]
