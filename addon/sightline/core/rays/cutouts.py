"""The holes that alpha maps cut into a shape's triangles."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from .opacity import OPAQUE_FROM, Attribute, Formula, Lookup, Textures, attributes_in, evaluate, outline, terms
from .pixel_runs import Fragments, Hits, kept_hits

SOLID = -1  # in place of a formula's number
_LEAST_TEXELS = 32  # a coarse image, or a color attribute, still has smooth edges


@dataclass(frozen=True, eq=False)
class Cutout:
    formulas: tuple[Formula, ...]
    formula_of: Array  # for each triangle
    attributes: dict[Attribute, Array]  # each as (triangles, 3)
    textures: Textures

    def is_opaque(self, triangles: Array, weights: Array) -> Array:
        """At one point of each triangle, given by barycentric weights as (count, 3)."""
        is_opaque = np.ones(len(triangles), dtype=bool)
        for formula, which in self._by_formula(triangles):
            known = self._attributes_at(formula, triangles[which], weights[which])
            is_opaque[which] = evaluate(formula, known, self.textures) >= OPAQUE_FROM
        return is_opaque

    def opaque_hits(self, hits: Hits, triangles: Array, weights: Array, rates: Array) -> Iterator[Hits]:
        """`weights` are those of the corners at each hit's first pixel, and `rates` their change from pixel to pixel.

        Both are (3, count), and over their sum they hold in space, and not just in the picture.
        """
        yield hits.where(self.formula_of[triangles] == SOLID)
        for formula, which in self._by_formula(triangles):
            corners = {term: self.attributes[term][triangles[which]].T for term in attributes_in(formula)}
            mapped = hits.take(which)
            lines = {
                term: [(each[:, which] * values).sum(axis=0) for each in (weights, rates)]
                for term, values in corners.items()
            }
            totals = [each[:, which].sum(axis=0) for each in (weights, rates)]
            done = 0
            for fragments in mapped.fragments():
                part = slice(done, done + len(fragments.hits.owners))
                done = part.stop
                steps = (fragments.places - fragments.spread(fragments.hits.starts)).astype(float)
                with np.errstate(divide="ignore", invalid="ignore"):
                    scale = 1 / _along(fragments, steps, totals[0][part], totals[1][part])
                    known: dict[Formula, Array] = {
                        term: _along(fragments, steps, first[part], rate[part]) * scale
                        for term, (first, rate) in lines.items()
                    }
                    is_opaque = evaluate(formula, known, self.textures) >= OPAQUE_FROM
                yield kept_hits(fragments, np.broadcast_to(is_opaque, steps.shape))

    def texels_between(self, triangles: Array, first_weights: Array, second_weights: Array) -> Array:
        """How much detail may lie between two points of each triangle."""
        texels = np.zeros(len(triangles))
        for formula, which in self._by_formula(triangles):
            texels[which] = _LEAST_TEXELS
            ends = [
                self._attributes_at(formula, triangles[which], each[which]) for each in (first_weights, second_weights)
            ]
            for lookup in (term for term in terms(formula) if isinstance(term, Lookup)):
                for coordinate, size in zip((lookup.v, lookup.u), self.textures[lookup.source].texels.shape):
                    first, second = (evaluate(coordinate, known, self.textures) for known in ends)
                    texels[which] = np.fmax(texels[which], np.abs(second - first) * size)
        return texels

    def _by_formula(self, triangles: Array) -> Iterator[tuple[Formula, Array]]:
        numbers = self.formula_of[triangles]
        return ((formula, np.flatnonzero(numbers == number)) for number, formula in enumerate(self.formulas))

    def _attributes_at(self, formula: Formula, triangles: Array, weights: Array) -> dict[Formula, Array]:
        return {
            term: np.einsum("ni,ni->n", self.attributes[term].take(triangles, axis=0), weights)
            for term in attributes_in(formula)
        }

    @cached_property
    def checksum(self) -> int:
        text = "".join(outline(formula, self.textures) for formula in self.formulas)
        arrays = [self.formula_of, *self.attributes.values()]
        return zlib.crc32(b"".join([text.encode(), *(each.tobytes() for each in arrays)]))


def _along(fragments: Fragments, steps: Array, firsts: Array, rates: Array) -> Array:
    return np.asarray(fragments.spread(firsts) + fragments.spread(rates) * steps)
