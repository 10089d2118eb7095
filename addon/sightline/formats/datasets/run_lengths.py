"""Masks in COCO's compressed run-length form, which runs down the columns and starts with the pixels that are off."""

from itertools import pairwise

import numpy as np

from ...core.numerics.arrays import Array
from ...core.rays.pixel_runs import Runs

_BITS = 5  # of a number, in each letter
_SIGN = 0x10
_MORE = 0x20
_FIRST_LETTER = 48


def encode(masks: Runs, count: int, size: tuple[int, int]) -> list[str]:
    """The `counts` of each owner's mask."""
    width, height = size
    area = width * height
    # Down a column, a mask begins or ends wherever a pixel differs from the one above.
    owners, places = masks.toggled(Runs(masks.owners, masks.starts + width, masks.stops + width)).pixels()
    rows, columns = np.divmod(places, width)
    keys, repeats = np.unique(owners * (area + 1) + columns * height + rows, return_counts=True)
    # A run that goes on from one column's foot at the next one's head neither ends nor begins.
    keys = keys[repeats == 1]
    picture_ends = np.arange(count) * (area + 1) + area
    owners, ends = np.divmod(np.union1d(keys, picture_ends), area + 1)

    firsts = np.searchsorted(owners, np.arange(count))
    lengths = np.diff(ends, prepend=0)
    lengths[firsts] = ends[firsts]
    # From its fourth on, a length is given as the change from the one before last.
    lengths = lengths - np.where(np.arange(len(ends)) - firsts[owners] > 2, np.roll(lengths, 2), 0)
    text, letter_counts = _letters(lengths)
    bounds = np.append(0, np.cumsum(letter_counts))[np.append(firsts, len(ends))].tolist()
    return [text[start:stop] for start, stop in pairwise(bounds)]


def _letters(numbers: Array) -> tuple[str, Array]:
    """Each signed number, from its lowest bits up; and how many letters each takes."""
    columns: list[Array] = []
    is_open = np.ones(len(numbers), dtype=bool)
    while not columns or is_open.any():
        bits = numbers & (2**_BITS - 1)
        numbers = numbers >> _BITS
        has_more = is_open & (numbers != np.where(bits & _SIGN, -1, 0))
        columns.append((is_open * (_FIRST_LETTER + bits + _MORE * has_more)).astype(np.uint8))
        is_open = has_more
    letters = np.column_stack(columns)
    return letters[letters > 0].tobytes().decode("ascii"), np.count_nonzero(letters, axis=1)
