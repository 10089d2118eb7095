"""Tells whether a coverage map is still true, by digests of the surfaces and cameras that it was made from."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.coverage.result import Contribution, Coverage
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array
from ...core.rays.geometry import Geometry
from .. import site
from ..cameras import at_full_size, read_camera, render_region
from ..objects import meters_per_unit
from ..surfaces.cache import snapshot
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import seen_through
from ..surfaces.snapshot import Snapshot
from .observers import chosen_cameras

OUT_OF_DATE = Notice(
    "The map is out of date, as the scene or a setting has changed: run Map Coverage", Code.OUT_OF_DATE
)
_SAME_POSE = 1e-4  # in units, and along the view's axis in radians: more than float32 rounds off
_SAMPLED_SHARES = np.array([(0.5, 0.5), (0.3, 0.4), (0.1, 0.1), (0.9, 0.8)])  # of the picture, to stand for the lens


class _Digests(NamedTuple):
    surfaces: str
    cameras: list[str]


def camera_digests(cameras: Iterable[Object]) -> dict[Object, str]:
    """Without those that cannot be read."""
    digests = {}
    for obj in cameras:
        with suppress(SightlineError):
            camera = at_full_size(obj, render_region(obj, read_camera(obj)).camera)
            rays = camera.rays(_SAMPLED_SHARES * camera.size)
            digests[obj] = _digest(np.concatenate([np.ravel(rays), camera.size, (camera.near, camera.far)]))
    return digests


def fingerprint(
    rendered: Snapshot,
    rendered_cameras: dict[Object, str],
    *,
    floor: Sequence[Object],
    obstacles: Sequence[Object] | None,
    see_through: bool,
) -> str:
    """As JSON. The viewport's part is quick to check again, and holds a floor that does not render."""
    cameras = list(rendered_cameras)
    shown = snapshot()
    stored = {
        "render": _Digests(_solids_digest(rendered, see_through), sorted(rendered_cameras.values())),
        "viewport": _Digests(_solids_digest(shown, see_through), sorted(camera_digests(cameras).values())),
        "hidden_floor": _instance_digests(shown.geometry, shown.placed_by(floor) & ~shown.blocks),
        "has_chosen_cameras": set(cameras) == set(chosen_cameras()),
        "see_through": see_through,
        "floor": _choice(floor),
        "obstacles": _choice(obstacles),
    }
    return json.dumps(stored)


def records_choices(stored_fingerprint: str) -> bool:
    """One from an earlier Sightline does not say which floor and obstacles were chosen."""
    return "floor" in json.loads(stored_fingerprint or "{}")


def was_made_with(
    stored_fingerprint: str, *, floor: Sequence[Object], obstacles: Sequence[Object] | None, see_through: bool
) -> bool:
    stored = json.loads(stored_fingerprint)
    is_same_choice = _is_choice(stored["floor"], floor) and _is_choice(stored["obstacles"], obstacles)
    return is_same_choice and stored["see_through"] == see_through


def _choice(objects: Sequence[Object] | None) -> list[str] | None:
    """By their names and by their surfaces. Either will do, so that they may be renamed."""
    return None if objects is None else [_names_digest(objects), _surfaces_digest(objects)]


def _is_choice(stored: list[str] | None, objects: Sequence[Object] | None) -> bool:
    if stored is None or objects is None:
        return stored is None and objects is None
    names, surfaces = stored
    return names == _names_digest(objects) or surfaces == _surfaces_digest(objects)


def _names_digest(objects: Sequence[Object]) -> str:
    names = json.dumps(sorted(obj.name_full for obj in objects))
    return hashlib.blake2b(names.encode(), digest_size=8).hexdigest()


def _surfaces_digest(objects: Sequence[Object]) -> str:
    shown = snapshot()
    rows = instance_rows(shown.geometry, shown.placed_by(objects) & ~shown.is_result & ~shown.is_marker)
    return _digest(rows[np.lexsort(rows.T)])


def is_out_of_date(coverage: Coverage) -> bool:
    """By the render. A map with no fingerprint is judged by where its cameras stood."""
    if is_of_another_scale(coverage.metres_per_unit):
        return True
    if not coverage.fingerprint:
        return _cameras_have_moved(coverage)
    stored = json.loads(coverage.fingerprint)
    cameras = _candidates(stored)
    surfaces, digests = as_rendered(lambda: camera_digests(cameras), posed=cameras)
    return _differs(stored, _Digests(*stored["render"]), surfaces, digests)


def is_of_another_scale(mapped_meters_per_unit: float) -> bool:
    """Densities and areas are in meters, so they change with the scene's unit scale though nothing moves."""
    return not math.isclose(mapped_meters_per_unit, meters_per_unit(), rel_tol=1e-6)


def was_seen_through(coverage: Coverage) -> bool:
    return bool(json.loads(coverage.fingerprint or "{}").get("see_through"))


def looks_out_of_date(stored_fingerprint: str) -> bool:
    """By the viewport."""
    stored = json.loads(stored_fingerprint)
    return _differs(stored, _Digests(*stored["viewport"]), snapshot(), camera_digests(_candidates(stored)))


def _candidates(stored: dict[str, Any]) -> list[Object]:
    return chosen_cameras() if stored["has_chosen_cameras"] else all_cameras()


def all_cameras() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.type == "CAMERA" and obj.users_scene]


def _differs(stored: dict[str, Any], then: _Digests, surfaces: Snapshot, cameras: dict[Object, str]) -> bool:
    now = sorted(cameras.values())
    has_cameras = then.cameras == now if stored["has_chosen_cameras"] else set(then.cameras) <= set(now)
    has_surfaces = then.surfaces == _solids_digest(surfaces, stored.get("see_through", False))
    return not (has_cameras and has_surfaces and _is_there(stored["hidden_floor"]))


def _is_there(hidden_floor: list[str]) -> bool:
    if not hidden_floor:
        return True
    shown = snapshot()
    return set(hidden_floor) <= set(_instance_digests(shown.geometry, ~shown.blocks))


def _cameras_have_moved(coverage: Coverage) -> bool:
    return not all(cameras_as_mapped(coverage.cameras, all_cameras()))


def cameras_as_mapped(mapped: Iterable[Contribution], candidates: Iterable[Object]) -> list[dict[Object, Camera]]:
    """For each camera of a map, the candidates that hang and look as it did. Names may have changed since."""
    read = []
    for obj in candidates:
        with suppress(SightlineError):
            read.append((obj, read_camera(obj)))
    poses = np.reshape([(*site.to_site(camera.eye), *camera.forward) for _, camera in read], (-1, 6))
    gaps = (np.abs(poses - (*each.location, *each.forward)).max(axis=1) for each in mapped)
    return [dict(read[index] for index in np.flatnonzero(each < _SAME_POSE)) for each in gaps]


def _solids_digest(surfaces: Snapshot, see_through: bool) -> str:
    if see_through:
        surfaces = seen_through(surfaces).surfaces
    rows = instance_rows(surfaces.geometry, surfaces.is_solid)
    return _digest(rows[np.lexsort(rows.T)])  # the order of instances differs from one reading to the next


def _instance_digests(geometry: Geometry, which: Array) -> list[str]:
    return list(map(_digest, instance_rows(geometry, which)))


def instance_rows(geometry: Geometry, which: Array) -> Array:
    checksums = np.array([shape.checksum for shape in geometry.shapes], dtype=float)
    return np.column_stack([checksums[geometry.shape_of[which]], geometry.matrices[which, :3].reshape(-1, 12)])


def _digest(values: Array) -> str:
    rounded = np.nan_to_num(values).round(6) + 0.0  # the sum turns -0.0 into 0.0
    return hashlib.blake2b(rounded.tobytes(), digest_size=8).hexdigest()
