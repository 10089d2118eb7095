"""The sRGB transfer function, between displayed values and linear light."""

import numpy as np

from .arrays import Array


def to_linear(displayed: Array) -> Array:
    return np.where(displayed < 0.04045, displayed / 12.92, ((displayed + 0.055) / 1.055) ** 2.4)


def to_displayed(linear: Array) -> Array:
    light = linear.clip(0, None)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
