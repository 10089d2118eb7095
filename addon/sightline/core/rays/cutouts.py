"""The holes that alpha maps cut into a shape's triangles."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from .opacity import OPAQUE_FROM, Attribute, Formula, Textures, evaluate, outline, terms

SOLID = -1  # in place of a formula's number


@dataclass(frozen=True, eq=False)
class Cutout:
    formulas: tuple[Formula, ...]
    formula_of: Array  # for each triangle
    attributes: dict[Attribute, Array]  # each as (triangles, 3)
    textures: Textures

    def is_mapped(self, triangles: Array) -> Array:
        return np.asarray(self.formula_of[triangles] != SOLID)

    def is_opaque(self, triangles: Array, weights: Array) -> Array:
        """At one point of each triangle, given by the weights of its corners as (count, 3)."""
        is_opaque = np.ones(len(triangles), dtype=bool)
        numbers = self.formula_of[triangles]
        for number, formula in enumerate(self.formulas):
            which = np.flatnonzero(numbers == number)
            known: dict[Formula, Array] = {
                term: np.einsum("ni,ni->n", self.attributes[term].take(triangles[which], axis=0), weights[which])
                for term in set(terms(formula))
                if isinstance(term, Attribute)
            }
            is_opaque[which] = evaluate(formula, known, self.textures) >= OPAQUE_FROM
        return is_opaque

    @cached_property
    def checksum(self) -> int:
        text = "".join(outline(formula, self.textures) for formula in self.formulas)
        arrays = [self.formula_of, *self.attributes.values()]
        return zlib.crc32(b"".join([text.encode(), *(each.tobytes() for each in arrays)]))


def weights_of_points(corners: Array, points: Array) -> Array:
    """For one point in the plane of each triangle, which are (count, 3, 3)."""
    offsets = corners - points[:, None]
    areas = np.cross(np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1))
    weights = np.einsum("nij,nj->ni", areas, areas.sum(axis=1))
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))
