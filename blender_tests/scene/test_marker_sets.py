import csv
import json
import subprocess
import sys

import bpy  # isort: skip (the wheel has bmesh only after this)
import bmesh
import numpy as np
import pytest

from blender_tests.truth.data import ROOT
from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, add_camera, add_mesh, aim, blender_pixels, census
from sightline import api
from sightline.api.markers import ImportAs, ImportMarkersRequest, run_import_markers
from sightline.scene.markers.style import MarkerStyle

RENDER_ALONE = """
import json, os, sys
import bpy  # isort: skip (the wheel has bmesh only after this)
import bmesh
from blender_tests.truth.render import render
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.render.film_transparent = True
sides = []
for frame in (2, 3, 4):
    scene.frame_set(frame)
    picture = render(scene, samples=24)
    sides.append([(float(picture[..., 3][picture[..., :3].argmax(axis=2) == part].sum()) ** 0.5) for part in (1, 2)])
assert "sightline" not in sys.modules and not bpy.app.autoexec_fail
print("SIDES", json.dumps(sides), flush=True)
os._exit(0)
"""
ROW = [(-2, 0, 0), (0, 0, 0), (2, 0, 0)]


def square():
    corners = [(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)]
    return add_mesh("Square", corners, [range(4)], hide_render=True)


def matrices_of(obj):
    """Of a set's models, in the order of its points."""
    listing = bpy.context.evaluated_depsgraph_get().object_instances
    own = (each for each in listing if each.is_instance and each.object.original == each.parent.original == obj)
    return np.array([np.array(each.matrix_world, dtype=float) for each in own])


def exported(tmp_path, **options):
    api.export_markers(tmp_path / "out.csv", **options)
    return list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()))


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def edit(obj, *indices):
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(obj.data).verts:
        vertex.select = vertex.index in indices


def test_sizes_and_colors_in_renders_without_sightline_as_the_camera_moves_zooms_and_cuts(scene, tmp_path):
    scene.render.resolution_x, scene.render.resolution_y = 240, 136
    ground = add("Map", rotation_euler=(0.3, 0, 0), scale=(3, 0.5, 2))
    flying, flat = (add_camera(name="Flying"), add_camera((0, -9, 7), name="Flat", type="ORTHO", ortho_scale=14))
    for frame, eye, flying.data.lens in ((1, (0, -30, 9), 50), (2, (0, -12, 7), 35), (3, (0, -20, 15), 60)):
        aim(flying, eye, (0, 0, 0))
        for owner, path in ((flying, "location"), (flying, "rotation_euler"), (flying.data, "lens")):
            owner.keyframe_insert(path, frame=frame)
    for frame, camera in ((1, flying), (4, flat)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    scene.frame_set(1)
    look = {"size": [24, 11], "color": [(0, 1, 0), (0, 0, 1)], "model": square(), "orientation": "camera"}
    api.add_marker_set([(-1.5, -2), (2, 4)], ground=ground, **look)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"))
    done = subprocess.run(
        [sys.executable, "-c", RENDER_ALONE, tmp_path / "farm.blend"], capture_output=True, text=True, cwd=ROOT
    )
    assert "SIDES" in done.stdout and "cycle" not in done.stdout, done.stderr
    sides = json.loads(done.stdout.split("SIDES")[1].splitlines()[0])
    assert np.array(sides) == pytest.approx(np.tile([24, 11], (3, 1)), abs=0.1)


@pytest.mark.parametrize("sizing", ["screen", "perspective", "world"])
@pytest.mark.parametrize("lens", [{"shift_x": 0.2}, {"type": "ORTHO", "shift_y": 0.1, "ortho_scale": 15}], ids=str)
def test_points_are_sized_turned_and_hidden_as_single_markers_are(scene, sizing, lens):
    add_camera((1, -12, 6), **lens).rotation_euler.rotate_axis("Z", 0.4)
    ground = add("Map", location=(1, 2, 0.5), rotation_euler=(0.3, -0.2, 0.8), scale=(2, 0.5, 3))
    places = np.random.default_rng(0).uniform((-12, -16, -1), (12, 12, 2), (12, 3))
    looks = [{"shape": shape} for shape in ("pin", "flag", "disc")] + [{"model": square(), "margin": 150}]
    looks += [{"shape": "flag", "orientation": each} for each in ("upright", "normal", "flat")]
    common = {"sizing": sizing, "size": 0.7 if sizing == "world" else 30, "ground": ground}
    sets = [api.add_marker_set(places, **common, **look).object for look in looks]
    singles = [[api.add_marker(place, **common, **look).object for place in places] for look in looks]
    for ground.scale.x, scene.sightline.marker_margin in ((2, 16), (-1.5, 60)):
        bpy.context.view_layer.update()
        bpy.context.view_layer.update()  # as a single marker is turned back only after its ground is mirrored
        for obj, markers in zip(sets, singles):
            expected = np.array([np.array(marker.matrix_world, dtype=float) for marker in markers])
            assert 0 < (np.abs(expected[:, :3, :3]).max(axis=(1, 2)) < 1e-8).sum() < len(places)
            assert matrices_of(obj) == pytest.approx(expected, abs=2e-5)


def test_points_are_moved_restyled_duplicated_and_deleted_in_edit_mode(scene, tmp_path):
    add_camera()
    obj = api.add_marker_set(ROW, labels=["A", "B", "C"], size=[10, 20, 30], render_label=True).object
    edit(obj, 1)
    bpy.ops.transform.translate(value=(0, 0, 1))
    chosen = obj.sightline_marker_set
    assert (chosen.label, chosen.size, chosen.shape) == ("B", 20, "PIN")
    chosen.label, chosen.size, chosen.shape, chosen.color = "Bé", 25, "FLAG", (0, 0, 1)
    bpy.ops.mesh.duplicate()
    bpy.ops.transform.translate(value=(0, 0, 1))
    in_edit_mode = exported(tmp_path, looks=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert exported(tmp_path, looks=True) == in_edit_mode
    edit(obj, 0)
    bpy.ops.mesh.delete()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert exported(tmp_path, looks=True)[1:] == [
        ["Bé", "0.0", "0.0", "1.0", "#0000ff", "25", "flag"],
        ["C", "2.0", "0.0", "0.0", "#f35038", "30", "pin"],
        ["Bé", "0.0", "0.0", "2.0", "#0000ff", "25", "flag"],
    ]
    glyphs = [each for each in bpy.context.evaluated_depsgraph_get().object_instances if "Glyph" in each.object.name]
    assert len(glyphs) == 3 + 2 + 1 + 2  # the plates and the letters
    chosen.size = 40
    assert [row[4] for row in exported(tmp_path)] == ["size", "40", "40", "40"]


def test_sets_are_joined_duplicated_parented_linked_and_reopened(scene, tmp_path):
    camera = add_camera((0, -20, 5))
    first = api.add_marker_set(ROW[:2], labels=["A", "B"], name="First").object
    second = api.add_marker_set(ROW[2:], labels=["C"], color=(0, 1, 0)).object
    select(first, second)
    bpy.ops.object.join()
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.active_object
    copy.parent = add("Tray", location=(0, 5, 1), scale=(2, 1, 1))
    copy.sightline_marker.sizing = "WORLD"
    first.sightline_marker.ground = add("Slope", location=(4, 0, 0), rotation_euler=(0.2, 0, 1))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sets.blend"))
    eye = camera.location[:]

    bpy.ops.wm.read_factory_settings(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "sets.blend"), link=True) as (_, linked):
        linked.collections = ["Markers"]
    bpy.context.scene.collection.children.link(linked.collections[0])
    camera = add_camera(np.multiply(eye, 2))
    first, copy = (api.marker_set(bpy.data.objects[name]) for name in ("First", "First.001"))
    assert first.labels == copy.labels == ["A", "B", "C"] and not first.warnings + copy.warnings
    assert first.locations == pytest.approx(np.array(ROW), abs=1e-6)
    assert copy.locations == pytest.approx(np.multiply(ROW, 2) + np.array([0, 5, 1]))
    assert np.linalg.norm(matrices_of(copy.object)[:, :3, 2], axis=1) == pytest.approx(1)
    for matrix in matrices_of(first.object):
        foot, top = blender_pixels(camera, [matrix[:3, 3], matrix[:3, 3] + matrix[:3, 2]])
        assert foot - top == pytest.approx((0, 32), abs=0.01)


def test_markers_are_taken_out_and_gathered_again(scene, tmp_path):
    add_camera()
    api.set_site_origin((600_000, 5_200_000, 0))
    ground = add("Map", rotation_euler=(0.1, 0, 0), scale=(9, 9, 9))
    places = np.array(ROW) * 4000.123 + (600_000, 5_200_000, 0.5)
    look = {"size": [10, 20, 30], "color": np.eye(3), "priorities": [3, 2, 1], "sizing": "perspective", "margin": 5}
    marker_set = api.add_marker_set(places, labels=["A", "B", "B"], ground=ground, **look)
    before = exported(tmp_path)
    assert np.array(before[1:])[:, 1:4].astype(float) == pytest.approx(places, abs=1e-5, rel=0)
    [single] = api.take_out_markers(marker_set, [-1])
    stored = single.object.sightline_marker
    assert (stored.label, stored.sizing, stored.margin, single.object.parent) == ("B", "PERSPECTIVE", 5, ground)
    assert api.marker_set(marker_set).labels == ["A", "B"] and exported(tmp_path) == before
    gathered = api.gather_markers([marker_set, single])
    assert exported(tmp_path) == before and ground.children == (gathered.object,)

    odd = api.add_marker(places[0], ground=ground)
    held = census()
    with pytest.raises(api.SightlineError, match="another sizing"):
        api.gather_markers([gathered, odd])
    odd.object.keyframe_insert("location")
    with pytest.raises(api.SightlineError, match="animated"):
        api.gather_markers(odd)
    with pytest.raises(api.SightlineError, match="no point 'Z'"):
        api.take_out_markers(gathered, ["Z"])
    assert census()[0]["objects"] == held[0]["objects"]


@pytest.mark.parametrize("group", [False, True])
def test_each_point_is_a_marker_in_visibility(scene, group):
    camera = add_camera((0, -10, 0.2), (0, 0, 0.2))
    wall = add_box("Wall", (0, -2, 0), (1, 0.1, 3))
    obj = api.add_marker_set([*ROW, (99, 0, 0)], labels=["A", "B", "", "Far"], name="Pins", render_label=True).object
    report = api.visible(camera, targets=[obj], exact=True, group=group)
    assert [(each.name, each.reason, each.blocker) for each in report.sightings] == [
        ("Pins / A #0", "visible", None),
        ("Pins / B #1", "blocked", wall),
        ("Pins / Marker #2", "visible", None),
        ("Pins / Far #3", "out_of_view", None),
    ]
    assert not report.warnings
    edit(obj)
    assert api.visible(camera, targets=[obj], exact=True, group=group).sightings == report.sightings
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.render.film_transparent, scene.cycles.filter_width = True, 0.01
    assert report.sightings[2].pixels == pytest.approx(render(scene)[:, 400:, 3].sum(), abs=2)
    assert api.pick(camera, blender_pixels(camera, (2, 0, 0.3))[0], surfaces=True) is None  # as picks pass markers by


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"locations": []}, "empty"),
        ({"locations": [(1, 2, 3, 4)]}, r"rows of \(x, y, z\)"),
        ({"locations": (1, 2, 3)}, r"rows of \(x, y, z\)"),
        ({"locations": [(0, 0), (np.nan, 0)]}, "Location 1 must be finite"),
        ({"locations": np.zeros((500_001, 2))}, "limit of 500,000"),
        ({"labels": ["A"]}, "3 locations and 1 labels"),
        ({"labels": "ABC"}, "must be a list"),
        ({"size": [1, 0, 2]}, "greater than zero"),
        ({"color": [(255, 0, 0)] * 3}, "from 0 to 1"),
        ({"font": __file__, "render_label": True}, "no font"),
    ],
)
def test_a_bad_set_is_refused_and_leaves_nothing(scene, options, cause):
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        api.add_marker_set(**{"locations": ROW, **options})
    assert census() == before and not bpy.data.fonts


def test_a_large_table_is_a_set_for_people_and_a_cancelled_import_leaves_nothing(extension, tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("x,y\n" + "".join(f"{600_000 + index},5200000\n" for index in range(201)))
    work = run_import_markers(ImportMarkersRequest(path=path, import_as=ImportAs.SINGLES, style=MarkerStyle()))
    while next(work) < 0.6:
        pass
    work.close()
    assert not extension.objects and api.site_origin() == (0, 0, 0)
    bpy.ops.sightline.import_markers(filepath=str(path), import_as="AUTO")
    assert [(obj.name, len(obj.data.vertices)) for obj in extension.objects] == [("many", 201)]
    bpy.ops.sightline.import_markers(filepath=str(path))
    assert len(extension.objects) == 202


def test_a_set_that_is_flattened_or_has_lost_its_nodes_says_so(scene):
    ground = add("Map")
    ground.scale.z = 0
    added = api.add_marker_set(ROW, ground=ground)
    obj = added.object
    assert "scale of zero" in added.warnings[0]
    ground.scale.z = 1
    obj.modifiers.clear()
    assert "choose its sizing again" in api.marker_set(obj).warnings[0]
    obj.sightline_marker.sizing = "SCREEN"
    assert not api.marker_set(obj).warnings and len(matrices_of(obj)) == 3
