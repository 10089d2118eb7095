"""Array types, and the index arithmetic that replaces nested Python loops."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pixel: TypeAlias = tuple[float, float]
Point: TypeAlias = tuple[float, float, float]
Vector: TypeAlias = Sequence[float] | Array  # a pixel or a point, as users give it

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # its fraction in 64 bits, for Fibonacci hashing
_MOST_UNTHREADED_PRODUCTS = 250_000  # OpenBLAS's threshold


def as_pixel(values: Array) -> Pixel:
    return float(values[0]), float(values[1])


def as_point(values: Array) -> Point:
    return float(values[0]), float(values[1]), float(values[2])


def length(vectors: Array) -> Array:
    """Along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def unit(vectors: Array) -> Array:
    """Scale to length 1 along the last axis; a zero vector stays zero."""
    return np.asarray(vectors / np.maximum(length(vectors), 1e-300)[..., None])


def cross_2d(first: Array, second: Array) -> Array:
    return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])


def polygon_sides(corners: Array) -> Array:
    """The vector from each corner to the next, for (..., corners, coordinates)."""
    return np.asarray(np.roll(corners, -1, axis=-2) - corners)


def transform(matrix: Array, points: Array) -> Array:
    """By an affine 4 × 4 matrix."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def homogeneous(points: Array) -> Array:
    return np.concatenate([points, np.ones((*points.shape[:-1], 1))], axis=-1)


def pixel_centers(width: int, rows: range) -> Array:
    """The centers of whole rows of a picture, as (rows, width, 2)."""
    return np.stack(np.meshgrid(np.arange(width) + 0.5, np.array(rows) + 0.5), axis=-1)


def ranges(starts: Array, counts: Array) -> Array:
    """Join `range(start, start + count)` for every pair."""
    places = np.cumsum(counts) - counts  # where each range begins in the result
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - places, counts))


def chunks(costs: Array, budget: float) -> Iterator[slice]:
    """Split items into runs that each cost about `budget`; a dearer item gets a run of its own."""
    spent = np.cumsum(costs)
    start = 0
    while start < len(spent):
        spent_before = spent[start] - costs[start]
        affordable = int(np.searchsorted(spent, spent_before + budget, side="right"))
        stop = max(affordable, start + 1)
        yield slice(start, stop)
        start = stop


def runs(keys: Array) -> Iterator[slice]:
    """The runs of equal neighbors."""
    if not len(keys):
        return
    changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    for start, stop in itertools.pairwise([0, *changes.tolist(), len(keys)]):
        yield slice(start, stop)


def translation(offset: Array) -> Array:
    """The homogeneous matrix, in the plane or in space."""
    matrix = np.eye(len(offset) + 1)
    matrix[:-1, -1] = offset
    return matrix


def sums_by_key(keys: Array, amounts: Array) -> tuple[Array, Array]:
    """The distinct keys, in no order, and their sums. None may be negative. It is five times as fast as `np.unique`."""
    found: list[tuple[Array, Array]] = [(keys[:0], np.empty(0))]
    while len(keys):
        bits = max(len(keys).bit_length() - 1, 1)
        slots = (keys.astype(np.uint64) * _GOLDEN_RATIO >> np.uint64(64 - bits)).astype(np.intp)
        table = np.full(2**bits, -1)
        table[slots] = keys
        has_slot = table.take(slots) == keys  # the others collided, and wait for the next round
        taken = np.flatnonzero(table >= 0)
        found.append((table[taken], np.bincount(slots, amounts * has_slot, minlength=len(table))[taken]))
        keys = keys[~has_slot]
        amounts = amounts[~has_slot]
    distinct, sums = zip(*found)
    return np.concatenate(distinct), np.concatenate(sums)


def product(tall: Array, wide: Array, out: Array | None = None) -> Array:
    """`tall @ wide`, in blocks so small that BLAS starts no threads, which would spin on and starve ours."""
    result = np.empty((len(tall), wide.shape[1])) if out is None else out
    stride = max(_MOST_UNTHREADED_PRODUCTS // wide.size, 1)
    for first in range(0, len(tall), stride):
        np.matmul(tall[first : first + stride], wide, out=result[first : first + stride])
    return result
