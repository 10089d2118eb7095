"""Text as triangles, in Blender's own font."""

import bpy
import numpy as np

from ..core.numerics.arrays import Array
from .meshes import read_triangles

_STEPS_PER_CURVE = 4  # more give rounder letters, and more triangles


def lettering(text: str) -> Array:
    """(count, 3, 2), one unit to the em, from the left end of the baseline with y down."""
    curve = bpy.data.curves.new("Lettering", "FONT")
    obj = bpy.data.objects.new("Lettering", curve)
    try:
        assert isinstance(curve, bpy.types.TextCurve)
        curve.body = " ".join(text.split())
        curve.resolution_u = _STEPS_PER_CURVE
        vertices, triangles = read_triangles(obj.to_mesh())
    finally:
        bpy.data.objects.remove(obj)
        bpy.data.curves.remove(curve)
    return np.asarray(vertices[triangles, :2] * (1, -1))
