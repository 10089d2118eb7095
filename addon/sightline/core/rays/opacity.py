"""How much of a ray a surface stops, from 0 to 1, as a formula in what varies over the surface."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ..numerics.arrays import Array

OPAQUE_FROM = 0.5  # as in Cycles' index and depth passes
_BORDER = 2  # texels
_TRIED_VALUES = 1025  # across a texture's range, to tell whether it cuts anything out


@dataclass(frozen=True)
class Attribute:
    """One number for each corner of a mesh's faces."""

    kind: str  # "UV" or "COLOR"
    name: str  # empty for the one that renders by default
    component: int


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    operands: tuple["Formula", ...]


class Extension(StrEnum):
    """What lies beyond a texture's edges."""

    REPEAT = auto()
    EXTEND = auto()
    CLIP = auto()
    MIRROR = auto()


@dataclass(frozen=True, eq=False)
class Texture:
    """One channel of an image, with its bottom row first."""

    texels: Array
    _bordered: dict[Extension, Array] = field(default_factory=dict)

    def bordered(self, extension: Extension) -> Array:
        """Flat, with what lies just beyond its edges, so that a lookup need not mind those."""
        if extension not in self._bordered:
            mode: Any = {Extension.REPEAT: "wrap", Extension.CLIP: "constant"}.get(extension, "edge")
            self._bordered[extension] = np.pad(self.texels, _BORDER, mode).astype(np.float32).ravel()
        return self._bordered[extension]

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.texels.tobytes())

    @cached_property
    def bounds(self) -> tuple[float, float]:
        values = np.nan_to_num(self.texels.astype(np.float32))
        return float(values.min()), float(values.max())


@dataclass(frozen=True)
class Lookup:
    source: Any  # a key to a texture
    u: "Formula"
    v: "Formula"
    extension: Extension
    is_smooth: bool


Formula: TypeAlias = float | Attribute | Operation | Lookup
Textures: TypeAlias = Mapping[Any, Texture]


def apply(function: Callable[..., Any], *operands: Formula) -> Formula:
    """A number, if all the operands are."""
    operation = Operation(function, operands)
    if all(isinstance(operand, float) for operand in operands):
        return float(evaluate(operation, {}, {}))
    return operation


def terms(formula: Formula, *, within_lookups: bool = True) -> Iterator[Attribute | Lookup]:
    """All that varies in it."""
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from terms(operand, within_lookups=within_lookups)
    elif isinstance(formula, Attribute | Lookup):
        yield formula
    if isinstance(formula, Lookup) and within_lookups:
        yield from terms(formula.u)
        yield from terms(formula.v)


def attributes_in(formula: Formula) -> list[Attribute]:
    return list(dict.fromkeys(term for term in terms(formula) if isinstance(term, Attribute)))


def evaluate(formula: Formula, known: Mapping[Formula, Array], textures: Textures) -> Any:
    """`known` has the values of the attributes."""
    if isinstance(formula, float):
        return np.asarray(formula)
    if isinstance(formula, Attribute) or (isinstance(formula, Lookup) and formula in known):
        return known[formula]
    if isinstance(formula, Lookup):
        u, v = (evaluate(each, known, textures) for each in (formula.u, formula.v))
        return _look_up(textures[formula.source], u, v, formula)
    with np.errstate(all="ignore"):
        values = formula.function(*(evaluate(each, known, textures) for each in formula.operands))
    if np.result_type(values).kind == "b":
        return values.astype(np.float32)
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0.0)  # as Blender's nodes divide by zero


def settled(formula: Formula, textures: Textures) -> Formula:
    """0 or 1 if it is a number, or if its one texture makes it clear, or opaque, all over."""
    if isinstance(formula, float):
        return float(formula >= OPAQUE_FROM)
    varying = set(terms(formula, within_lookups=False))
    lookup = varying.pop() if len(varying) == 1 else None
    if not isinstance(lookup, Lookup):
        return formula
    low, high = textures[lookup.source].bounds
    values = np.linspace(0 if lookup.extension is Extension.CLIP else low, high, _TRIED_VALUES)
    is_opaque = evaluate(formula, {lookup: values}, textures) >= OPAQUE_FROM
    return formula if is_opaque.any() != is_opaque.all() else float(is_opaque.all())


def outline(formula: Formula, textures: Textures) -> str:
    """A text that is the same, in any run, for formulas that are."""
    if isinstance(formula, Operation):
        return f"{formula.function.__name__}({', '.join(outline(each, textures) for each in formula.operands)})"
    if isinstance(formula, Lookup):
        place = f"{outline(formula.u, textures)}, {outline(formula.v, textures)}"
        return f"{textures[formula.source].checksum}[{place}, {formula.extension}, {formula.is_smooth}]"
    return repr(formula)


def _look_up(texture: Texture, u: Array, v: Array, lookup: Lookup) -> Array:
    height, width = texture.texels.shape
    texels = texture.bordered(lookup.extension)
    stride = width + 2 * _BORDER
    columns, across = _first_texels(u, width, lookup)
    rows, up = _first_texels(v, height, lookup)
    places = (rows * stride + columns).astype(np.intp)
    if not lookup.is_smooth:
        return np.asarray(texels.take(places, mode="clip"))
    lower, upper = (_between(texels[first:], places, across) for first in (0, stride))
    return np.asarray(lower + up * (upper - lower))


def _between(texels: Array, places: Array, shares: Array) -> Array:
    left = texels.take(places, mode="clip")
    return np.asarray(left + shares * (texels[1:].take(places, mode="clip") - left))


def _first_texels(coordinates: Array, size: int, lookup: Lookup) -> tuple[Array, Array]:
    """Along one axis of the bordered texture, and how far each point lies toward the next."""
    if lookup.extension is Extension.REPEAT:
        coordinates = coordinates - np.floor(coordinates)
    elif lookup.extension is Extension.MIRROR:
        coordinates = np.abs(coordinates - 2 * np.rint(coordinates / 2))
    places = coordinates * size + (_BORDER - 0.5 if lookup.is_smooth else _BORDER)
    places = np.fmin(np.fmax(places, 0), size + _BORDER)
    first = np.floor(places)
    return first, (places - first).astype(np.float32)
