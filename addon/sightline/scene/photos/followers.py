"""The objects that were made for a match: its board, its shadow catcher, and the anchor of its markers.

They are ordinary objects that the record points at. One follows the match for as long as it stands in place, and is
left alone once the user has put it elsewhere. As the camera's children they would inherit its scale, jump when it is
deleted or their parent inverse is applied, and could not be its target.
"""

from collections import defaultdict
from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array, length, transform
from ...core.rays.plane import Plane
from .. import settings
from ..keyframes import has_action
from ..meshes import new_mesh, read_vertices, replace_mesh
from ..objects import add_object, as_array, as_matrix, if_in_scene, is_editable, with_carriers, world_matrix
from . import sun
from .match import Match
from .rounding import is_skewed

_POINTERS = ("board_mesh", "catcher", "anchor")
# Times the camera's distance. Farther catches longer shadows, and makes Frame All show less of the scene.
_GROUND_REACH = 20
# As a share of the coordinates' size: well above float32's rounding, and below any move that a user means.
_IN_PLACE = 1e-5


def followers_of(match: Match) -> list[Object]:
    return [follower for name in _POINTERS if (follower := getattr(match.record, name)) is not None]


def settle_owners() -> None:
    """A copy of a camera points at the original's objects too. Leave each to one match, and clear the others' pointers.

    That is the match whose place the object is nearest to or, as just after Duplicate, the older one.
    """
    claims: defaultdict[Object, list[tuple[Match, str]]] = defaultdict(list)
    for match in filter(None, map(Match.of, bpy.data.objects)):
        for name in (*_POINTERS, "sun"):
            if follower := getattr(match.record, name):
                claims[follower].append((match, name))
    for follower, claimants in claims.items():
        claimants.sort(key=lambda claim: claim[0].object.session_uid)
        if follower.type != "LIGHT":
            claimants.sort(key=lambda claim: _distance(claim[0], follower))
        for match, name in claimants[1:]:
            if is_editable(match.object):
                setattr(match.record, name, None)


def _distance(match: Match, follower: Object) -> float:
    return float(np.abs(as_array(follower.matrix_basis) - match.record.followed_frame).max())


def catch_up(match: Match) -> None:
    """Bring the followers that stood in place to where the match stands now, and aim its sun."""
    record = match.record
    if not record.is_solved or not is_editable(match.object):
        return
    if record.sun is not None:
        if record.sun.users > 2:  # a copy of the camera may point at it too
            settle_owners()
        sun.follow_match(match)
    if not followers_of(match) or _stays_apart(match):
        return
    before = as_array(record.followed_frame)
    frame = match.ground_frame()
    if _is_same(frame, before) or is_skewed(frame):  # an object cannot be skewed, so it would lose its place
        return
    settle_owners()
    for follower in followers_of(match):
        if is_editable(follower) and _stands_in(before, match, follower):
            follower.matrix_world = as_matrix(frame @ np.linalg.inv(before) @ world_matrix(follower))
    record.followed_frame = frame.tolist()


def left_behind_warnings(match: Match, matrix_of: Callable[[Object], Array] = world_matrix) -> tuple[Notice, ...]:
    """For a match that `catch_up` cannot serve."""
    followers = followers_of(match)
    if not followers or (is_editable(match.object) and not _stays_apart(match)):
        return ()
    frame = match.ground_frame(matrix_of(match.object))
    names = [follower.name_full for follower in followers if not _stands_in(frame, match, follower, matrix_of)]
    if not names:
        return ()
    text = (
        f'"{match.object.name_full}" is keyframed, linked or tied to its own objects, '
        f"so these have not followed it: {', '.join(names)}"
    )
    return (Notice(text, Code.CAMERA_DRIVEN, names),)


def _stays_apart(match: Match) -> bool:
    """A keyframed camera has no one place, and one that follows its own objects would chase them for ever."""
    carriers = set(with_carriers(match.object))
    movers = carriers - {match.object} if match.is_footage else carriers
    return any(map(has_action, movers)) or not carriers.isdisjoint(followers_of(match))


def _stands_in(
    frame: Array, match: Match, follower: Object, matrix_of: Callable[[Object], Array] = world_matrix
) -> bool:
    matrix = matrix_of(follower)
    if _is_same(matrix, frame):
        return True
    # Set Origin changes a mesh's matrix, and leaves its corners where they were.
    corners = _corners(follower)
    return corners is not None and any(
        outline is not None and _is_same(transform(matrix, corners), transform(frame, outline))
        for outline in outlines(match)
    )


def put_in_place(match: Match, follower: Object) -> None:
    """Call `catch_up` first, so that the others are there too."""
    frame = match.ground_frame()
    followed = as_array(match.record.followed_frame)
    if is_skewed(frame) and followed.any():  # where the others wait
        frame = followed
    follower.matrix_world = as_matrix(frame)
    match.record.followed_frame = frame.tolist()


def ground_mesh(match: Match, existing: Object | None, name: str, outline: Array, role: settings.Role) -> Object:
    """A follower that is one rectangle on the ground, facing upward."""
    mesh = new_mesh(name, outline, np.arange(4)[None])
    follower = if_in_scene(existing) or add_object(name, mesh, role)
    replace_mesh(follower, mesh)
    put_in_place(match, follower)
    return follower


def board_outline(match: Match) -> Array | None:
    """In the ground's own coordinates."""
    corner = match.board_corner
    if corner is None:
        return None
    return match.ground.plane.local(match.board_plane.world(_rectangle(np.zeros(2), corner)))


def ground_outline(match: Match) -> Array:
    reach = np.full(2, _GROUND_REACH * _eye_distance(match, match.ground.plane))
    return _rectangle(-reach, reach)


def _eye_distance(match: Match, ground: Plane) -> float:
    return float(length(match.record.exact_pose[:3, 3] - ground.origin))


def steadied(match: Match, ground: Plane) -> Plane:
    """A new ground with the old one's origin, so that what rides on it does not slide when a point is added."""
    old = match.ground.plane
    if not followers_of(match) or length(ground.origin - old.origin) > _eye_distance(match, old):
        return ground
    x, y, _ = old.origin
    return Plane.through(np.array([x, y, ground.height_at(x, y)]), ground.normal)


def outlines(match: Match) -> list[Array | None]:
    """All that a follower's mesh may have been made from, for `reshape`. Empty if the match has no such mesh."""
    if match.record.board_mesh is None and match.record.catcher is None:
        return []
    return [board_outline(match), ground_outline(match)]


def reshape(match: Match, before: list[Array | None]) -> None:
    """Give the board and the catcher the outlines that the record now has. A mesh that the user edited stays."""
    for follower in followers_of(match):
        corners = _corners(follower)
        if corners is None or not is_editable(follower):
            continue
        for old, new in zip(before, outlines(match)):
            # An offset of all four corners is Set Origin's.
            if old is not None and new is not None and _is_same(corners - corners[0], old - old[0]):
                _set_corners(follower, corners + new - old)


def _corners(follower: Object) -> Array | None:
    mesh = follower.data
    return as_array(read_vertices(mesh)) if isinstance(mesh, Mesh) and len(mesh.vertices) == 4 else None


def _set_corners(follower: Object, corners: Array) -> None:
    mesh = follower.data
    assert isinstance(mesh, Mesh)
    if mesh.users > 1 or mesh.library is not None:  # as after Duplicate Linked
        mesh = follower.data = mesh.copy()
    mesh.vertices.foreach_set("co", corners.astype(np.float32).ravel())
    mesh.update()


def _rectangle(corner: Array, opposite: Array) -> Array:
    left, front = np.minimum(corner, opposite)
    right, back = np.maximum(corner, opposite)
    return np.array([(left, front, 0), (right, front, 0), (right, back, 0), (left, back, 0)])


def _is_same(first: Array, second: Array) -> bool:
    return bool(np.abs(first - second).max() <= _IN_PLACE * np.abs(second).max())
