"""A snapshot as rays have it that pass clear surfaces and holes, and the warnings that go with either way."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array
from ...core.rays.cutouts import SOLID, Cutout
from ...core.rays.geometry import Geometry, Shape
from ...core.rays.opacity import OPAQUE_FROM, Formula, Lookup, Texture, outline, settled, terms
from ..materials.node_paths import UnreadableError
from ..materials.shaders import OPAQUE, Opacity
from ..materials.textures import ImageChannel, texture_of
from .caster import Caster
from .caveats import Cause
from .finishes import Finish
from .snapshot import Snapshot

_BLOCKS = Cause(Code.SEE_THROUGH_BLOCKER, "Taken as opaque, though they can be seen through (turn on See Through)")

# The latest call's, by a shape and its finish, so that their trees outlive a change to the scene.
_shapes: dict[tuple[Shape, bytes, str], Shape | None] = {}


class _Textures(dict[ImageChannel, Texture]):
    def __missing__(self, source: ImageChannel) -> Texture:
        self[source] = texture_of(source)
        return self[source]

    def settle(self, opacity: Opacity) -> Opacity:
        """With its images read, which may show it to be clear or opaque all over."""
        try:
            used = {term.source: self[term.source] for term in terms(opacity.formula) if isinstance(term, Lookup)}
        except UnreadableError as error:
            return Opacity(OPAQUE, opacity.material, str(error))
        return opacity._replace(formula=settled(opacity.formula, used))


class Scenery(NamedTuple):
    """The surfaces as an observer's rays meet them, whether or not it sees through materials."""

    whole: Snapshot
    surfaces: Snapshot  # without what is seen through; an instance that is all clear keeps its shape, and never blocks
    is_clear: Array
    unread: dict[int, list[Opacity]]  # by instance, the materials that are opaque only because they cannot be read
    sees_through: bool

    def warnings(self, blockers: Array, seen: Array | None = None) -> tuple[Notice, ...]:
        """About the materials of the instances that hid something, and of those that were seen themselves."""
        if not self.sees_through:
            return _blocker_warnings(self.whole, blockers)
        instances = blockers if seen is None else np.append(blockers, seen)
        by_material: defaultdict[Opacity, list[int]] = defaultdict(list)
        for instance in sorted(self.unread.keys() & set(instances.tolist())):
            for opacity in self.unread[instance]:
                by_material[opacity].append(instance)
        return tuple(
            _unread(opacity).notice(self.surfaces.names(np.array(users))) for opacity, users in by_material.items()
        )


def _unread(opacity: Opacity) -> Cause:
    text = (
        f'The material "{opacity.material}" is taken as opaque because of {opacity.why_unread} '
        "(bake its alpha to an image, or set its Opacity)"
    )
    return Cause(Code.MATERIAL_NOT_READ, text)


def scenery_of(surfaces: Snapshot, *, see_through: bool) -> Scenery:
    return seen_through(surfaces) if see_through else _as_it_is(surfaces, sees_through=False)


def _as_it_is(surfaces: Snapshot, *, sees_through: bool) -> Scenery:
    is_clear = np.zeros(len(surfaces.geometry), dtype=bool)
    return Scenery(whole=surfaces, surfaces=surfaces, is_clear=is_clear, unread={}, sees_through=sees_through)


def seen_through(surfaces: Snapshot) -> Scenery:
    if not surfaces.finishes:
        return _as_it_is(surfaces, sees_through=True)
    geometry = surfaces.geometry
    is_clear = np.zeros(len(geometry), dtype=bool)
    textures = _Textures()
    settle = cache(textures.settle)
    earlier = _shapes.copy()
    _shapes.clear()

    @cache
    def finished(shape: Shape, finish: Finish) -> tuple[Shape | None, list[Opacity]]:
        opacities = list(map(settle, finish.opacities))
        formulas = [opacity.formula for opacity in opacities]
        key = (shape, finish.digest, "".join(outline(formula, textures) for formula in formulas))
        if key not in _shapes:
            _shapes[key] = earlier[key] if key in earlier else _without_clear_parts(shape, finish, formulas, textures)
        return _shapes[key], [opacity for opacity in opacities if opacity.why_unread]

    numbers = {shape: number for number, shape in enumerate(geometry.shapes)}
    shape_of = geometry.shape_of.copy()
    unread = {}
    for instance, finish in surfaces.finishes.items():
        shape, unread_opacities = finished(geometry.shape(instance), finish)
        if unread_opacities:
            unread[instance] = unread_opacities
        if shape is None:
            is_clear[instance] = True
        else:
            shape_of[instance] = numbers.setdefault(shape, len(numbers))
    caster = Caster(Geometry(list(numbers), shape_of, geometry.matrices))
    opened = replace(surfaces, caster=caster, blocks=surfaces.blocks & ~is_clear)
    return Scenery(whole=surfaces, surfaces=opened, is_clear=is_clear, unread=unread, sees_through=True)


def _without_clear_parts(shape: Shape, finish: Finish, formulas: list[Formula], textures: _Textures) -> Shape | None:
    is_kept = np.array([not _is_clear(formula) for formula in formulas])[finish.opacity_of]
    mapped = [formula for formula in formulas if not isinstance(formula, float)]
    if not is_kept.any():
        return None
    if not mapped:
        return shape if is_kept.all() else replace(shape, triangles=shape.triangles[is_kept])
    numbers = np.array([mapped.index(formula) if formula in mapped else SOLID for formula in formulas])
    cutout = Cutout(
        formulas=tuple(mapped),
        formula_of=numbers[finish.opacity_of[is_kept]],
        attributes={attribute: values[is_kept] for attribute, values in finish.attributes.items()},
        textures=dict(textures),
    )
    return replace(shape, triangles=shape.triangles[is_kept], cutout=cutout)


def _is_clear(formula: Formula) -> bool:
    return isinstance(formula, float) and formula < OPAQUE_FROM


def _blocker_warnings(surfaces: Snapshot, blockers: Array) -> tuple[Notice, ...]:
    """For an answer that took all surfaces as opaque."""
    settle = cache(_Textures().settle)

    @cache
    def lets_rays_pass(finish: Finish) -> bool:
        return any(settle(opacity).formula != OPAQUE for opacity in finish.opacities)

    finished = sorted(surfaces.finishes.keys() & set(blockers.tolist()))
    named = [instance for instance in finished if lets_rays_pass(surfaces.finishes[instance])]
    return (_BLOCKS.notice(surfaces.names(np.array(named))),) if named else ()


def forget() -> None:
    _shapes.clear()
