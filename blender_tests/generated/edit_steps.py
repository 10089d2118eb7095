"""What users do to a photo match and to markers, through Blender's operators where they would use one.

Undo, reopening and copying replace objects, so what the checks must know is kept in custom properties.
"""

import math
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from blender_tests.truth.scenes import add_floor
from sightline import api

from .shots import SITES, Shot

ops = bpy.ops.sightline
BY_HAND = "by_hand"  # on a camera's data, once its lens is no longer the solved one
SCALE = "scale_typed"  # on a camera: its board's size, in true sizes
HAS_SUN = "has_sun"  # on a camera, once a sun was aimed from its photo
SUNDIAL = np.array([(1, 0.7, 0), (1, 0.7, 0.4), (1.3, 0.7, 0)])  # a foot, its top, and the tip of its shadow
TOO_WIDE = ("rational", "fisheye", "equidistant")  # lenses that a render cannot be distorted to
CROWD = 24  # objects; with more in the scene, edits that copy many are left out


@dataclass
class Session:
    shot: Shot
    folder: Path
    story: list = field(default_factory=list)
    kept_ends: np.ndarray | None = None  # of the measurement that was kept, on the board
    solved_matrix: np.ndarray | None = None
    solved_origin: tuple | None = None

    def say(self, text):
        self.story.append(text)

    def new_path(self, suffix):
        return str(self.folder / f"step {len(self.story)}{suffix}")


def scene():
    return bpy.context.scene


def with_role(role):
    return [obj for obj in scene().objects if obj.sightline_role == role]


def own_objects(camera):
    record = camera.sightline_photo
    return [obj for obj in (record.board_mesh, record.catcher) if obj in scene().objects[:]]


def _one_of(rng, items):
    return items[rng.integers(len(items))] if items else None


def _grounds():
    return [obj for obj in scene().objects if obj.get("is_ground")]


def _anything(rng, *, with_boards=False):
    """Each kind is as likely as another."""
    kinds = [with_role("PHOTO"), with_role("MARKER"), with_role("MARKER_SET"), _grounds()]
    if with_boards:
        kinds.append([obj for camera in with_role("PHOTO") for obj in own_objects(camera)])
    return _one_of(rng, _one_of(rng, [kind for kind in kinds if kind]))


def _editable(objects):
    return [obj for obj in objects if obj.library is None]


def _select(*objects):
    """The last becomes active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def _do(session, operator, *objects, **options):
    """Blender's own operators may refuse, as for linked objects."""
    session.say(f"{operator.idname_py()}({options}) on {[obj.name_full for obj in objects]}")
    _select(*objects)
    try:
        operator(**options)
    except RuntimeError as refusal:
        session.say(f"  refused: {refusal}".strip())


def _rounded(values):
    return np.round(values, 2).tolist()


def _in_view(rng):
    """A point in the world that the scene's camera shows."""
    camera = scene().camera
    bpy.context.view_layer.update()
    corners = np.array(camera.data.view_frame(scene=scene()))
    direction = rng.dirichlet(np.ones(4)) @ corners
    return np.array(camera.matrix_world.normalized() @ Vector(direction / -direction[2] * rng.uniform(2, 9)))


def _new_ground(rng, name):
    ground = add_floor(3, name=name, location=_in_view(rng), rotation_euler=rng.uniform(-0.5, 0.5, 3))
    ground.data.vertices[0].co.x -= 1  # so that Set Origin has something to do
    ground["is_ground"] = True
    return ground


def start(session, rng):
    shot = session.shot
    if rng.random() < 0.3:
        api.set_site_origin(shot.site.round(-1) + rng.integers(-40, 40, 3))
        session.say(f"set_site_origin({api.site_origin()})")
    camera = api.solve_camera(**shot.solve_options(session.folder)).camera
    camera[SCALE] = 1.0
    session.solved_matrix = np.array(camera.matrix_world, dtype=float)
    session.solved_origin = api.site_origin()
    session.kept_ends = shot.on_board(rng, 2)
    a, b = shot.pixels(session.kept_ends)
    ops.measure(a=a, b=b)
    _new_ground(rng, "Map")
    for edit in (click_a_marker, add_a_marker, project_photo):
        edit(session, rng)


# Any object


def move(session, rng):
    _do(session, bpy.ops.transform.translate, _anything(rng), value=_rounded(rng.normal(0, 0.7, 3)))


def move_everything(session, rng):
    """As one piece. Blender would move twice what has two carriers, or is selected along with its Child Of target."""
    cranes = {obj: sum(link.type == "CHILD_OF" for link in obj.constraints) for obj in scene().objects}
    if all(count + bool(obj.parent) < 2 for obj, count in cranes.items()):
        free = [obj for obj, count in cranes.items() if not count]
        _do(session, bpy.ops.transform.translate, *free, value=_rounded(rng.normal(0, 20, 3)))


def turn(session, rng):
    """The Rotate operator needs a 3D View, so this is typed in the sidebar."""
    if obj := _one_of(rng, _editable([_anything(rng)])):
        obj.rotation_euler = obj.rotation_euler[:] + rng.normal(0, 0.15, 3)
        session.say(f"turn {obj.name_full} to {_rounded(obj.rotation_euler)}")


def scale(session, rng):
    factors = rng.uniform(0.6, 1.7, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(0.5, 2))
    _do(session, bpy.ops.transform.resize, _anything(rng), value=_rounded(factors))


def mirror(session, rng):
    if obj := _one_of(rng, _editable([_anything(rng)])):
        obj.scale[rng.integers(3)] *= -1
        session.say(f"mirror {obj.name_full} to {_rounded(obj.scale)}")


def _carriers(obj):
    """Itself, and all that it rides on."""
    links = [obj.parent, *(link.target for link in obj.constraints if link.type == "CHILD_OF")]
    return {obj}.union(*map(_carriers, filter(None, links)))


def parent(session, rng):
    child = _anything(rng)
    holder = (
        _one_of(rng, [ground for ground in _grounds() if child not in _carriers(ground)])
        if rng.random() < 0.5
        else None
    )
    kind = "VERTEX" if child.sightline_role == "MARKER" and rng.random() < 0.2 else "OBJECT"
    holder = holder or _new_ground(rng, "Holder")
    holder.data.vertices.foreach_set("select", [True, False, False, False])
    _do(session, bpy.ops.object.parent_set, child, holder, type=kind, keep_transform=bool(rng.integers(2)))


def clear_parent(session, rng):
    if child := _one_of(rng, [obj for obj in scene().objects if obj.parent]):
        way = _one_of(rng, ["CLEAR", "CLEAR_KEEP_TRANSFORM", "CLEAR_INVERSE"])
        _do(session, bpy.ops.object.parent_clear, child, type=way)


def constrain(session, rng):
    if obj := _one_of(rng, _editable([_anything(rng)])):
        link = obj.constraints.new("CHILD_OF")
        link.target = _new_ground(rng, "Crane")
        bpy.context.view_layer.update()
        link.target.location.x += 0.3
        session.say(f"Child Of on {obj.name_full}")


def keyframe(session, rng):
    if obj := _one_of(rng, _editable([_anything(rng)])):
        obj.keyframe_insert("location", frame=scene().frame_current)
        obj.location += Vector(rng.normal(0, 0.4, 3))
        obj.keyframe_insert("location", frame=scene().frame_current + 10)
        scene().frame_set(scene().frame_current + 4)
        session.say(f"keyframe {obj.name_full}, and go 4 frames on")


def duplicate(session, rng):
    obj = _anything(rng)
    along = [*obj.children, *own_objects(obj)] if rng.random() < 0.7 else []
    along = [other for other in along if other in scene().objects[:]]
    _do(session, bpy.ops.object.duplicate, *along, obj, linked=bool(rng.integers(2)))
    bpy.ops.transform.translate(value=_rounded(rng.normal(0, 0.7, 3)))


def rename(session, rng):
    obj = _anything(rng, with_boards=True)
    name = _one_of(rng, ["Map", "Board", "shot", 'Café "1"', "Marker Pin"])
    session.say(f"rename {obj.name_full} and its data to {name}")
    for data in (obj, obj.data):
        if data.library is None and data.override_library is None:
            data.name = name


def delete(session, rng):
    obj = _anything(rng, with_boards=True)
    if obj != scene().camera:
        _do(session, bpy.ops.object.delete, obj, use_global=bool(rng.integers(2)))


def set_origin(session, rng):
    obj = _anything(rng, with_boards=True)
    if obj.type == "MESH" and obj.data.users == 1:  # Blender itself moves the others that share a mesh
        _do(session, bpy.ops.object.origin_set, obj, type="ORIGIN_GEOMETRY")


def apply_transform(session, rng):
    if ground := _one_of(rng, _grounds()):
        channels = dict(zip(("location", "rotation", "scale"), (rng.random(3) < 0.7).tolist()))
        _do(session, bpy.ops.object.transform_apply, ground, isolate_users=True, **channels)


# The match


def _on_match(session, operator, **options):
    """Whether it ran. It may be refused only for a camera from another file."""
    camera = scene().camera
    session.say(f"{operator.idname_py()}({options}) on {camera.name_full}")
    is_foreign = any(data.library or data.override_library for data in (camera, camera.data))
    if is_foreign and not operator.poll():
        return False
    assert operator(**options) == {"FINISHED"}
    return True


def _solved_anew(session, operator, **options):
    ran = _on_match(session, operator, **options)
    if ran:
        scene().camera.data[BY_HAND] = False
    return ran


def change_lens(session, rng):
    data = scene().camera.data
    if data.library is None:
        name, change = _one_of(rng, [("lens", 4), ("shift_x", 0.03), ("sensor_width", 3)])
        setattr(data, name, getattr(data, name) + change)
        data[BY_HAND] = True
        session.say(f"add {change} to the {name} of {scene().camera.name_full}")


def solve_again(session, rng):
    camera = scene().camera
    bpy.context.view_layer.update()
    before = np.array(camera.matrix_world)
    _solved_anew(session, ops.solve_again)
    bpy.context.view_layer.update()
    assert np.allclose(camera.matrix_world, before, atol=2e-3), "Solve Again has moved the camera"


def nudge_a_mark(session, rng):
    """And put it back."""
    camera = scene().camera
    if session.shot.known_points is None:
        pixel = session.shot.pixels(session.shot.view.corners_3d[1])
        bpy.context.view_layer.update()
        before = np.array(camera.matrix_world)
        for offset in (0.5, 0):
            _solved_anew(session, ops.drag_mark, index=3, pixel=_rounded(pixel + offset) if offset else pixel.tolist())
        bpy.context.view_layer.update()
        assert np.allclose(camera.matrix_world, before, atol=2e-3), "The camera has not come back with its mark"


def resize_the_board(session, rng):
    factor = float(_one_of(rng, [0.5, 2, 3]))
    width, length = np.multiply(session.shot.view.board, factor).tolist()
    if session.shot.known_points is None and _solved_anew(session, ops.set_board_size, width=width, length=length):
        scene().camera[SCALE] = factor


def move_the_match_back(session, rng):
    meters = scene().unit_settings.scale_length
    is_far = (
        session.shot.known_points is not None and np.abs(session.shot.site - api.site_origin()).max() > 1e4 / meters
    )
    try:
        _on_match(session, ops.move_match_back)
    except RuntimeError as refusal:
        assert is_far and "too far from the site origin" in str(refusal), refusal


def project_photo(session, rng):
    if session.shot.known_points is None:
        _select(scene().camera)
        _on_match(session, ops.project_photo)


def set_up_composite(session, rng):
    board_only = session.shot.known_points is None and bool(rng.integers(2))
    camera = scene().camera
    is_own = not any(data.library or data.override_library for data in (camera, camera.data))
    distort = is_own and session.shot.lens_name not in TOO_WIDE and bool(rng.integers(2))
    if is_own or camera.sightline_photo.lens_map is None:
        _on_match(session, ops.set_up_composite, board_only=board_only, match_light=rng.random() < 0.3, distort=distort)


def add_the_sun(session, rng):
    camera = scene().camera
    foot, top, shadow_tip = session.shot.pixels(SUNDIAL)
    if camera.data.get(BY_HAND) or not _on_match(session, ops.add_sun, foot=foot, top=top, shadow_tip=shadow_tip):
        return
    camera[HAS_SUN] = camera.override_library is None


def turn_the_axes(session, rng):
    if session.shot.known_points is None:
        _on_match(session, ops.turn_axes, quarters=int(rng.integers(1, 4)))


def click_the_origin(session, rng):
    pixel = session.shot.pixels(session.shot.on_board(rng, 1))
    if session.shot.known_points is None:
        _solved_anew(session, ops.add_mark, kind="ORIGIN", pixels=np.resize(pixel, 8).tolist())


def choose_a_camera(session, rng):
    scene().camera = _one_of(rng, with_role("PHOTO"))
    session.say(f"make {scene().camera.name_full} the scene's camera")


# Markers


def click_a_marker(session, rng):
    pixel = _rounded(session.shot.pixels(session.shot.on_board(rng, 1))[0])
    hit = api.pick(scene().camera, pixel)
    if hit is not None:
        session.say(f"add_marker(pixel={pixel})")
        ops.add_marker(pixel=pixel, size=20, label="Clicked")
        assert math.dist(_site_place(bpy.context.active_object), hit.location) < 1e-3, "The marker is not at its pixel"


def add_a_marker(session, rng):
    place = _in_view(rng) + api.site_origin()
    options = {
        "size": float(rng.integers(8, 41)),
        "shape": _one_of(rng, ["pin", "flag", "disc"]),
        "sizing": _one_of(rng, ["screen", "screen", "screen", "world"]),
        "ground": _one_of(rng, _grounds()),
        "render_label": rng.random() < 0.2,
    }
    session.say(f"add_marker({_rounded(place)}, {options})")
    marker = api.add_marker(place, label="Gate", **options)
    assert math.dist(_site_place(marker.object), place) < 1e-3, "The marker is not at its location"


def _site_place(obj):
    bpy.context.view_layer.update()
    return np.add(obj.matrix_world.translation[:], api.site_origin())


def restyle_a_marker(session, rng):
    if marker := _one_of(rng, _editable(with_role("MARKER"))):
        settings = [("shape", "FLAG"), ("orientation", "UPRIGHT"), ("render_label", True), ("color", (0, 1, 0))]
        name, value = _one_of(rng, settings)
        session.say(f"set the {name} of {marker.name_full} to {value}")
        setattr(marker.sightline_marker, name, value)


def change_a_markers_ground(session, rng):
    marker = _one_of(rng, [obj for obj in _editable(with_role("MARKER")) if len(obj.constraints) == 2])
    if marker is not None:
        ground = _one_of(rng, [None, *_grounds()])
        session.say(f"set the ground of {marker.name_full} to {ground and ground.name_full}")
        scene().frame_set(scene().frame_current)  # a keyframed marker keeps its path, and not a move that is unkeyed
        before = _site_place(marker)
        marker.sightline_marker.ground = ground
        assert math.dist(_site_place(marker), before) < 1e-3, "A new ground has moved the marker"


def send_to_the_ground(session, rng):
    obj = _one_of(rng, _editable([*with_role("MARKER"), *_grounds()]))
    pixel = _rounded(session.shot.pixels(session.shot.on_board(rng, 1))[0])
    hit = api.pick(scene().camera, pixel)
    if obj is not None and hit is not None:
        session.say(f"pick_ground(pixel={pixel}) on {obj.name_full}")
        scene().sightline.ground.rest_on = "ORIGIN"
        _select(obj)
        ops.pick_ground(pixel=pixel)
        assert math.dist(_site_place(obj), hit.location) < 1e-3, "The object is not under the click"


# The scene and its file


def change_the_units(session, rng):
    scene().unit_settings.scale_length = _one_of(rng, [0.01, 0.3048, 10])
    session.say(f"set the unit scale to {scene().unit_settings.scale_length:g}")


def change_the_site_origin(session, rng):
    api.set_site_origin(_one_of(rng, SITES))
    session.say(f"set_site_origin({api.site_origin()})")


def change_the_resolution(session, rng):
    scene().render.resolution_percentage = _one_of(rng, [100, 200, 300])
    session.say(f"render at {scene().render.resolution_percentage}%")


def copy_the_scene(session, rng):
    """Blender 4.5 frees an Alpha Over node's memory twice, if it saves a copy of one that it has read from a file."""
    if bpy.app.version[:2] == (4, 5) and scene().node_tree and bpy.data.filepath:
        return
    way = _one_of(rng, ["FULL_COPY", "LINK_COPY"])
    session.say(f"scene.new({way})")
    bpy.ops.scene.new(type=way)


def undo(session, rng):
    """The step before, which is then sometimes done again."""
    with_redo = rng.random() < 0.3
    session.say("undo and redo" if with_redo else "undo")
    if bpy.ops.ed.undo.poll():
        bpy.ops.ed.undo()
        if with_redo or scene().camera is None:
            bpy.ops.ed.redo()


def reopen(session, rng):
    path = session.new_path(".blend")
    session.say("save and reopen")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)


def bring_in_a_copy(session, rng):
    """Of all the scene's objects from another file, so that each has the name of a local one."""
    objects = scene().objects[:]
    if len(objects) > CROWD / 2 or bpy.data.libraries:
        return
    way = _one_of(rng, ["link", "override", "append", "link and make local"])
    session.say(f"{way} a copy of everything")
    path = session.new_path(".blend")
    bundle = bpy.data.collections.new("Bundle")
    name = bundle.name
    for obj in objects:
        bundle.objects.link(obj)
    bpy.data.libraries.write(path, {bundle})
    bpy.data.collections.remove(bundle)
    with bpy.data.libraries.load(path, link=way != "append") as (_, wanted):
        wanted.collections = [name]
    [bundle] = wanted.collections
    if way == "override":
        bundle.override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    else:
        scene().collection.children.link(bundle)
    if way == "link and make local":
        bpy.context.view_layer.update()
        bpy.ops.object.make_local(type="ALL")
    if with_role("PHOTO"):
        choose_a_camera(session, rng)
    else:
        session.say("keep the camera")


EDITS = [
    *(move, move, move_everything, turn, scale, mirror, parent, parent, clear_parent, constrain, keyframe),
    *(duplicate, duplicate, rename, delete, set_origin, apply_transform),
    *(change_lens, solve_again, nudge_a_mark, resize_the_board, move_the_match_back),
    *(project_photo, set_up_composite, add_the_sun, turn_the_axes, click_the_origin, choose_a_camera),
    *(click_a_marker, add_a_marker, restyle_a_marker, change_a_markers_ground, send_to_the_ground),
    *(change_the_units, change_the_site_origin, change_the_resolution, copy_the_scene),
    *(undo, undo, reopen, bring_in_a_copy),
]
