"""Text as triangles, in Blender's own font."""

import bpy
import numpy as np

from ..core.numerics.arrays import Array
from .meshes import read_triangles

_STEPS_PER_CURVE = 4  # more give rounder letters, and more triangles


def lettering(text: str) -> Array:
    """(count, 3, 2), one unit to the em, from the left end of the baseline with y down."""
    # Apart from the file's data, since deleting from that scans all of it.
    with bpy.data.temp_data() as scratch:  # type: ignore[attr-defined]
        curve = scratch.curves.new("Lettering", "FONT")
        assert isinstance(curve, bpy.types.TextCurve)
        curve.body = " ".join(text.split())
        curve.resolution_u = _STEPS_PER_CURVE
        vertices, triangles = read_triangles(scratch.objects.new("Lettering", curve).to_mesh())
    return np.asarray(vertices[triangles, :2] * (1, -1))
