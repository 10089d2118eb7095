"""Sequences of a user's edits to marker sets and maps. After each, what Blender draws must be what Sightline says.

A point of size n is labeled "n", so that a label that has gone to another point shows. To see one sequence:

python -m blender_tests.generated.maps SEED
"""

import csv
import itertools
import math
import sys
import tempfile
from pathlib import Path

import bpy  # isort: skip (the wheel has bmesh only after this)
import bmesh
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from blender_tests.truth.scenes import add_camera, blender_pixels
from sightline import api

from . import edit_steps as steps
from .edit_steps import Session, scene, with_role
from .edits import STEPS, play

SPOT = (47.02, 8.07)  # which each map shows at (0.6, -0.9) of its own


def sets():
    return with_role("MARKER_SET")


def own_set(rng):
    return steps._one_of(rng, [obj for obj in sets() if not (obj.library or obj.override_library or obj.data.library)])


def unless_refused(session, job):
    try:
        return job()
    except api.SightlineError as refusal:
        session.say(f"  refused: {refusal}")


def start(session, rng):
    scene().render.resolution_x, scene().render.resolution_y, scene().frame_end = 640, 360, 12
    lens = {"type": "ORTHO", "ortho_scale": 12} if rng.random() < 0.3 else {"shift_x": rng.uniform(-0.1, 0.1)}
    add_camera(rng.uniform((-9, -12, 3), (9, -6, 9)), **lens)
    if rng.random() < 0.5:
        api.set_site_origin((600_000, 5_200_000, 400))
    steps._new_ground(rng, "Map")
    for edit in (tie_a_map, add_a_set, add_a_set, declutter):
        edit(session, rng)


def add_a_set(session, rng):
    sizes = rng.integers(8, 60, 4)
    options = {"ground": steps._one_of(rng, [None, *steps._grounds()]), "render_label": rng.random() < 0.7}
    session.say(f"add_marker_set({options})")
    places = [steps._in_view(rng) + api.site_origin() for _ in sizes]
    added = api.add_marker_set(places, labels=map(str, sizes), size=sizes, priorities=rng.random(4), **options)
    assert np.allclose(api.marker_set(added).locations, places, rtol=0, atol=1e-3), "The set is not at its locations"


def edit_points(session, rng):
    if (obj := own_set(rng)) is None or len(obj.data.vertices) < 2:
        return
    steps._select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    chosen = rng.integers(len(obj.data.vertices))
    for vertex in bmesh.from_edit_mesh(obj.data).verts:
        vertex.select = bool(vertex.index == chosen)
    way = steps._one_of(rng, ["move", "duplicate", "delete", "separate", "restyle", "take out"])
    session.say(f"{way} point {chosen} of {obj.name_full}")
    if way == "restyle":
        obj.sightline_marker_set.size, obj.sightline_marker_set.label = 61, "61"
    elif way == "take out":
        bpy.ops.sightline.take_out_markers()
    elif way in ("delete", "separate"):
        getattr(bpy.ops.mesh, way)()
    else:
        if way == "duplicate":
            bpy.ops.mesh.duplicate()
        bpy.ops.transform.translate(value=steps._rounded(rng.normal(0, 0.5, 3)))
    bpy.ops.object.mode_set(mode="OBJECT")


def join(session, rng):
    first, second = own_set(rng), own_set(rng)
    if first != second:
        steps._do(session, bpy.ops.object.join, first, second)


def gather(session, rng):
    if obj := own_set(rng):
        markers = [each for each in (*sets(), *with_role("MARKER")) if each.parent == obj.parent]
        session.say(f"gather {[each.name_full for each in markers]}")
        before = sorted(exported(session))
        unless_refused(session, lambda: api.gather_markers(markers))
        after = sorted(exported(session))
        assert np.allclose(after, before, rtol=0, atol=2e-3), "Gathering has changed the markers"


def restyle(session, rng):
    if obj := own_set(rng):
        name, value = steps._one_of(rng, [("render_label", True), ("render_label", False), ("use_margin", True)])
        if rng.random() < 0.4:
            name, value = "ground", steps._one_of(rng, [None, *steps._grounds()])
        session.say(f"set the {name} of {obj.name_full} to {value}")
        before = api.marker_set(obj).locations
        setattr(obj.sightline_marker, name, value)
        assert np.allclose(api.marker_set(obj).locations, before, rtol=0, atol=1e-3), "A setting has moved the set"


def move_the_camera(session, rng):
    session.say("move the camera")
    scene().camera.location += Vector(rng.normal(0, 0.7, 3))


def declutter(session, rng):
    session.say("declutter_labels()")
    if unless_refused(session, lambda: api.declutter_labels(behind_surfaces=bool(rng.integers(2)))):
        assert not any(api.marker_set(obj).warnings for obj in sets()), "A new bake says that it is old"


def tie_a_map(session, rng):
    ground = steps._one_of(rng, [each for each in steps._grounds() if not (each.library or each.override_library)])
    if ground is not None:
        session.say(f"georeference {ground.name_full}")
        bpy.context.view_layer.update()
        corners = [((47, 8), (-1.5, -1.5, 0)), ((47.1, 8.1), (1.5, 1.5, 0)), ((47, 8.1), (1.5, -1.5, 0))]
        places = [(place, np.add(ground.matrix_world @ Vector(own), api.site_origin())) for place, own in corners]
        tied = unless_refused(session, lambda: api.georeference(ground, places, projection="equirectangular"))
        if tied is not None:  # one that is sheared or mirrored has no such projection
            ground["first_vertex"] = None if tied.error > 1e-4 else ground.data.vertices[0].co[:]


EDITS = [
    *(steps.move, steps.move_everything, steps.turn, steps.scale, steps.mirror, steps.parent, steps.clear_parent),
    *(steps.constrain, steps.keyframe, steps.duplicate, steps.rename, steps.delete, steps.set_origin),
    *(steps.apply_transform, steps.change_the_site_origin, steps.change_the_resolution, steps.copy_the_scene),
    *(steps.undo, steps.reopen, steps.bring_in_a_copy),
    *(add_a_set, edit_points, edit_points, edit_points, join, gather, restyle, move_the_camera, declutter, tie_a_map),
]


def exported(session):
    api.export_markers(session.folder / "markers.csv", places=False)
    with (session.folder / "markers.csv").open(encoding="utf-8") as file:
        return [list(map(float, row[:4])) for row in list(csv.reader(file))[1:]]


def drawn_by(obj):
    """The matrices of its models, the corners of its plates, and how many letters it has."""
    models, plates, letters = [], [], 0
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if not each.is_instance or each.parent.original != obj:
            continue
        if each.object.original == obj:
            models.append(each.matrix_world.copy())
        elif "Glyph 00000" in each.object.name:
            plates.append([each.matrix_world @ vertex.co for vertex in each.object.data.vertices])
        else:
            letters += 1
    return models, plates, letters


def check(session, rng):
    bpy.context.view_layer.update()
    camera = scene().camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
    warnings, boxes = [], []
    for obj in sets():
        said = api.marker_set(obj)
        warnings += said.warnings
        models, plates, letters = drawn_by(obj)
        assert len(models) == len(said), f"{obj.name_full} draws {len(models)} of {len(said)} points"
        in_picture = 0
        for matrix, label, location in zip(models, said.labels, said.locations):
            foot = matrix.translation
            assert math.dist(foot, location - api.site_origin()) < 1e-3, (
                f"A point of {obj.name_full} is drawn elsewhere"
            )
            across, up, depth = world_to_camera_view(scene(), camera, foot)
            if 0 < across < 1 and 0 < up < 1 and depth > 0.05:
                in_picture += 1
                pixels = np.subtract(*blender_pixels(camera, [foot, matrix @ Vector((0, 0, 1))]))
                assert math.dist(pixels, (0, float(label))) < 0.1, f'"{label}" of {obj.name_full} spans {pixels}'
        is_baked = any(getattr(value, "name", "").startswith(".Sightline Fades") for value in modifier_inputs(obj))
        if not obj.sightline_marker.render_label:
            assert not plates and not letters, f"{obj.name_full} renders labels unasked"
        elif not is_baked:
            assert len(plates) >= in_picture and len(plates) <= letters, f"{obj.name_full} lacks labels"
        elif not said.warnings:
            boxes += [blender_pixels(camera, corners) for corners in plates]
    for first, second in itertools.combinations(boxes, 2):
        overlaps = (first.min(axis=0) < second.max(axis=0)).all() and (second.min(axis=0) < first.max(axis=0)).all()
        assert not overlaps or scene().frame_current > 12, (
            "Two labels overlap, and the bake does not say that it is old"
        )
    return [*warnings, *check_maps(session)]


def modifier_inputs(obj):
    modifier = obj.modifiers[0]
    if not hasattr(modifier, "properties"):
        return modifier.values()
    inputs = modifier.properties.inputs
    return [getattr(getattr(inputs, name), "value", None) for name in inputs.bl_rna.properties.keys()]  # noqa: SIM118


def check_maps(session):
    warnings = []
    (session.folder / "spot.csv").write_text("name,lat,lon\n1,{},{}".format(*SPOT))
    for ground in (each for each in steps._grounds() if each.get("first_vertex")):
        added = api.import_marker_set(session.folder / "spot.csv", ground=ground)
        bpy.data.batch_remove([added.object, added.object.data])
        bpy.context.view_layer.update()
        if math.dist(ground["first_vertex"][:2], ground.data.vertices[0].co[:2]) > 1e-3:
            assert "out_of_date" in [each.code for each in added.warnings], f"{ground.name_full} has changed unsaid"
            warnings += added.warnings
            continue
        expected = ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world @ Vector((0.6, -0.9, 0))
        assert math.dist(added.locations[0] - api.site_origin(), expected) < 1e-3, (
            f"{ground.name_full} shows another place"
        )
    return warnings


def trial(seed, folder):
    rng = np.random.default_rng([seed, 5])
    edits = [(EDITS[rng.integers(len(EDITS))], int(rng.integers(2**32))) for _ in range(STEPS)]
    session = Session(None, Path(tempfile.mkdtemp(dir=folder)))
    return play(session, [(start, seed), *edits], check)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(trial(int(sys.argv[1]), scratch))
