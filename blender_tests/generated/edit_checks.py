"""What must hold after any edit, against Blender's own projection, OpenCV and the photo's known geometry.

Each check returns the warnings that stood in for a right answer. A warning excuses only the fault that it names.
"""

import csv
import math

import bpy
import cv2
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from blender_tests.truth.scenes import blender_pixels
from sightline import api
from sightline.scene.markers.caveats import size_warning

from .edit_steps import BY_HAND, HAS_SUN, SCALE, SUNDIAL, own_objects, scene, with_role

MILLIMETER = 1e-3
# The warnings that say that a match's objects no longer follow it.
LEFT_BEHIND = ("camera_driven", "out_of_date")


def check_scene(session, rng):
    warnings = []
    for camera in with_role("PHOTO"):
        points = session.shot.on_board(rng, 2)
        if skewed := _check_skew(session.shot, camera, points):
            warnings += skewed
            continue
        picks = _check_picks(session, camera, points)
        _check_projection(session.shot, camera, picks)
        warnings += _check_own_objects(session.shot, camera)
        _check_sun(session.shot, camera)
    for marker in with_role("MARKER"):
        warnings += _check_size(marker)
    _check_export(session)
    return warnings


def _near(found, expected, allowed, what):
    off = np.abs(np.subtract(found, expected)).max()
    assert off <= allowed, f"{what}: {np.round(found, 4).tolist()} for {np.round(expected, 4).tolist()}"


def _evaluated(obj):
    """The object's own matrix is not brought up to date in a new copy of a scene."""
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _matrix(obj):
    return _evaluated(obj).matrix_world


def _picks(camera, pixels):
    """None if any is above the horizon, as a lens that was changed by hand may put it."""
    hits = [api.pick(camera, pixel) for pixel in pixels]
    assert camera.data.get(BY_HAND) or all(hits), f"{camera.name_full} has lost its ground"
    return np.array([hit.location for hit in hits]) if all(hits) else None


def _check_skew(shot, camera, points):
    """A parent's uneven scale can leave a camera's axes askew, and then no length in the world is the photo's."""
    axes = np.array(_matrix(camera).normalized().to_3x3())
    if np.abs(axes.T @ axes - np.eye(3)).max() < 2e-4 or _picks(camera, shot.pixels(points)) is None:
        return []
    skewed = [one for one in api.measure(camera, *shot.pixels(points)).warnings if one.code == "match_skewed"]
    assert skewed, f"{camera.name_full} is skewed, and does not say so"
    return skewed


def _check_picks(session, camera, points):
    name = camera.name_full
    shot = session.shot
    pixels = shot.pixels(points)
    picks = _picks(camera, pixels)
    if picks is None:
        return []
    measured = api.measure(camera, *pixels)
    allowed = MILLIMETER * max(measured.value, 1)
    _near(measured.value, math.dist(*picks), allowed, f"A length in {name} against its picks")
    is_by_hand = bool(camera.data.get(BY_HAND))
    has_left = any(warning.code == "left_marks" for warning in measured.warnings)
    assert has_left == is_by_hand, f"{name} says {measured.warnings}, and its lens was changed by hand: {is_by_hand}"
    if is_by_hand:
        return picks

    _near(measured.value, math.dist(*points) * camera[SCALE], allowed, f"A length in {name}")
    [kept] = camera.sightline_photo.measurements
    _near(kept.value, math.dist(*session.kept_ends) * camera[SCALE], 3 * MILLIMETER, f"The length kept in {name}")
    is_as_solved = np.allclose(camera.matrix_world, session.solved_matrix, rtol=0, atol=1e-6)
    if is_as_solved and camera[SCALE] == 1 and api.site_origin() == session.solved_origin:
        site = session.solved_origin if shot.known_points is None else shot.site  # a board starts at Blender's origin
        _near(picks, points + site, MILLIMETER, f"The picks of {name}")
    return picks


def _check_projection(shot, camera, site_points):
    name = camera.name_full
    for point in site_points:
        pixel = api.project(camera, point)
        in_world = Vector(point - api.site_origin())
        across, up, _ = world_to_camera_view(scene(), _evaluated(camera), in_world)
        if shot.is_plain:
            _near(pixel, np.multiply((across, 1 - up), shot.lens.size), 0.05, f"A pixel of {name} against Blender's")
        elif not camera.data.get(BY_HAND):
            in_view = np.multiply(_matrix(camera).normalized().inverted() @ in_world, (1, -1, -1))
            _near(pixel, shot.lens.project(in_view), 0.05, f"A pixel of {name} against OpenCV's")
            if (behind := _photo_pixel_behind(camera, across, up)) is not None:
                _near(pixel, behind, 1, f"A pixel of {name} against its backdrop's")


def _photo_pixel_behind(camera, across, up):
    """The photo's colors are its own columns and rows. None near its border."""
    image = camera.data.background_images[0].image
    width, height = image.size
    across, up = 0.5 + np.subtract((across, up), 0.5) / camera.data.background_images[0].scale
    if not (0.02 < across < 0.98 and 0.02 < up < 0.98):
        return None
    colors = np.empty((height, width, 4), dtype=np.float32)
    image.pixels.foreach_get(colors.ravel())
    red_and_green = np.ascontiguousarray(colors[..., :3])
    return cv2.getRectSubPix(red_and_green, (1, 1), (across * width - 0.5, up * height - 0.5))[0, 0, :2] * 255 + 0.5


def _check_own_objects(shot, camera):
    """The catcher lies in the photo's ground, and the board has its corners where they were marked."""
    marked = shot.pixels(shot.view.corners_3d)
    picks = None if camera.data.get(BY_HAND) else _picks(camera, marked)
    if picks is None:
        return []
    normal = np.cross(picks[1] - picks[0], picks[3] - picks[0])
    for obj in own_objects(camera):
        corners = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices]) + api.site_origin()
        if obj == camera.sightline_photo.board_mesh:
            off = np.abs(corners - picks).max()
        else:
            off = np.abs((corners - picks[0]) @ normal).max() / np.linalg.norm(normal)
        if off > MILLIMETER * max(np.ptp(corners, axis=0).max(), 1):
            excuses = [warning for warning in api.measure(camera, *marked[:2]).warnings if warning.code in LEFT_BEHIND]
            assert excuses, f"{obj.name_full} lies {off:.3f} from where {camera.name_full} has its ground"
            return excuses
    return []


def _check_sun(shot, camera):
    """It stands 0.3 along the shadow for each 0.4 up."""
    sun = camera.sightline_photo.sun
    is_driven = camera.library or camera.override_library or camera.data.get(BY_HAND)
    if not camera.get(HAS_SUN) or is_driven or sun not in scene().objects[:]:
        return
    foot, tip = _picks(camera, shot.pixels(SUNDIAL[::2]))
    toward = np.array(_matrix(sun).normalized().col[2][:3])
    _near(toward @ (foot - tip) / math.dist(foot, tip), 0.6, 2e-3, f"The sun of {camera.name_full}")


def _check_size(marker):
    fault = _size_fault(marker)
    warning = size_warning(marker)
    assert warning or not fault, f"{marker.name_full} {fault}"
    return [warning] if warning else []


def _size_fault(marker):
    """For a marker whose anchor is in the picture."""
    camera = scene().camera
    anchor = marker.matrix_world.translation
    across, up, depth = world_to_camera_view(scene(), camera, anchor)
    if not (0 < across < 1 and 0 < up < 1 and depth > 0.05):
        return None
    stored = marker.sightline_marker
    sides = [axis.length for axis in marker.matrix_world.to_3x3().col]
    size = sides[2]
    if stored.sizing == "SCREEN":
        top = anchor + camera.matrix_world.col[1].xyz.normalized() * sides[2]
        size = math.dist(*blender_pixels(camera, [anchor, top]))
    if not math.isclose(size, marker["size"], rel_tol=2e-3) or np.ptp(sides) > 2e-3 * sides[2]:
        return f"has the size {size:.3f} for {marker['size']}, with the scales {sides}"
    if stored.shape in ("PIN", "FLAG") and stored.orientation == "AUTO":
        foot, head = blender_pixels(camera, [anchor, marker.matrix_world @ Vector((0, 0, 0.25))])
        if math.dist((head - foot) / math.dist(head, foot), (0, -1)) > 0.02:
            return f"points along {head - foot} in the picture, and not up"
    lowest = min((vertex.co.length for vertex in marker.data.vertices), default=0)
    return "has left its anchor" if lowest > 0.01 else None


def _check_export(session):
    markers = with_role("MARKER")
    if markers:
        path = session.folder / "markers.csv"
        api.export_markers(path)
        with path.open(encoding="utf-8") as file:
            places = np.array([row[1:] for row in list(csv.reader(file))[1:]], dtype=float)
        drawn = np.array([_matrix(marker).translation for marker in markers], dtype=float) + api.site_origin()
        _near(places, drawn, MILLIMETER, "The exported markers")
