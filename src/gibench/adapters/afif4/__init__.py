"""AFIF⁴: AdaBoost-based fusion of isolated facial features and foggy faces."""

from gibench.adapters.afif4.adapter import Afif4

__all__ = ["Afif4"]
