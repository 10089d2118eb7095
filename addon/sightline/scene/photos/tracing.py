"""Snap's traced sides, which a record keeps so that solving again does not let the corners creep."""

import json
import zlib
from dataclasses import dataclass

import numpy as np

from ...core.calibration.snap import trace_sides
from ...core.images.edges import Edge
from ...core.numerics.arrays import Array
from ..images import as_displayed
from .source import Photo

# The checksum reads every this many rows and columns. A changed photo differs nearly everywhere.
_CHECKSUM_STRIDE = 7


@dataclass(frozen=True, eq=False)
class Trace:
    """Sides, and what they were traced in. They hold only while that is unchanged."""

    edges: list[Edge]
    checksum: int  # of the photo's pixels
    is_distorted: bool

    def as_text(self, corners: Array) -> str:
        """`corners` are the marks' once the solve has moved them to where these sides meet."""
        edges = [{**vars(edge), "pixels": edge.pixels.tolist()} for edge in self.edges]
        return json.dumps({"source": _source(self.checksum, self.is_distorted, corners), "edges": edges})


def trace(photo: Photo, corners: Array, *, is_distorted: bool, kept: str = "") -> Trace:
    """`kept` is an earlier trace as text, which is used if it still holds."""
    pixels = photo.pixels()
    checksum = zlib.crc32(pixels[::_CHECKSUM_STRIDE, ::_CHECKSUM_STRIDE].tobytes())
    earlier = json.loads(kept or "{}")
    if earlier.get("source") == _source(checksum, is_distorted, corners):
        edges = [Edge(np.array(edge["pixels"]), edge["sigma"], edge["is_traced"]) for edge in earlier["edges"]]
    else:
        edges = trace_sides(as_displayed(pixels, photo.check()), corners, is_distorted=is_distorted)
    return Trace(edges, checksum, is_distorted)


def _source(checksum: int, is_distorted: bool, corners: Array) -> dict[str, object]:
    return {"checksum": checksum, "is_distorted": is_distorted, "corners": corners.tolist()}
