import itertools
from pathlib import Path

import bpy
import matplotlib
import numpy as np
import pytest

from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, add_camera, add_floor, aim, blender_pixels
from sightline import api
from sightline.core.jobs.work import finish
from sightline.core.markers.decluttering import Flight, declutter

SERIF = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSerif.ttf"


def drawn(scene, glyph="Glyph 00000"):
    """The box in pixels of each plate, or other glyph, that Blender lists."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if glyph in each.object.name:
            found.append([each.matrix_world @ vertex.co for vertex in each.object.data.vertices])
    pixels = [blender_pixels(scene.camera, corners) for corners in found]
    return [np.concatenate([corners.min(axis=0), corners.max(axis=0)]) for corners in pixels]


def overlap(first, second):
    return (first[:2] < second[2:]).all() and (second[:2] < first[2:]).all()


def fly(scene, *eyes, frames=48):
    camera = add_camera()
    scene.frame_end = frames
    for frame, eye in zip(np.linspace(1, frames, len(eyes)), eyes):
        aim(camera, eye, (0, 0, 0))
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(1)
    return camera


@pytest.mark.parametrize("lens", [{"shift_x": 0.1}, {"type": "ORTHO", "ortho_scale": 90}], ids=str)
@pytest.mark.parametrize("in_front", [True, False])
def test_labels_face_the_camera_and_keep_their_pixels_over_any_marker(scene, lens, in_front):
    camera = add_camera((0, -60, 30), **lens)
    camera.rotation_euler.rotate_axis("Z", 0.5)
    ground = add("Map", rotation_euler=(0.2, 0.1, 1), scale=(-2, 3, 1))
    places = [(-4, -35, 14), (15, 40, -12)]
    look = {"sizing": "world", "size": 1e-6, "shape": "disc", "ground": ground, "render_label": True, "label_size": 20}
    api.add_marker_set(places, labels=["H", "H"], **look).object.sightline_marker_set.labels_in_front = in_front
    for box, letter, (x, y) in zip(
        drawn(scene), drawn(scene, "Glyph 00001"), blender_pixels(camera, places), strict=True
    ):
        assert ((box[0] + box[2]) / 2, box[3], box[3] - box[1]) == pytest.approx((x, y - 4, 28), abs=0.02)
        assert letter[3] - letter[1] == pytest.approx(14, abs=0.02)
        assert (box[:2] < letter[:2]).all() and (letter[2:] < box[2:]).all()


def test_letters_stand_where_blender_sets_the_text_in_the_chosen_font(scene):
    add_camera()
    text = "Hé, AVyğ Ж"
    marker_set = api.add_marker_set([(0, 0, 0)], labels=[text], render_label=True, font=SERIF)
    boxes = np.array(drawn(scene, "Glyph")[1:])
    curve = bpy.data.curves.new("Text", "FONT")
    curve.body, curve.font, curve.resolution_u = text, marker_set.object.sightline_marker.font, 4
    corners = np.array([vertex.co[:2] for vertex in add("Text", curve).to_mesh().vertices])
    size = boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)
    assert size[0] / size[1] == pytest.approx(np.divide(*np.ptp(corners, axis=0)), rel=2e-3)
    assert len(boxes) == 8 and not marker_set.warnings and "Serif" in curve.font.name


@pytest.mark.parametrize("as_set", [True, False])
def test_labels_are_unlit_and_cast_no_shadow(scene, as_set):
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    add_camera((0, -10, 6))
    add_floor(200)
    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.7, 0.6, 0))
    bare = render(scene, samples=4)[..., :3]
    look = {"shape": "overlay", "render_label": True}
    if as_set:
        obj = api.add_marker_set([(0, 0, 0)] * 12, labels=["Mill"] * 12, **look).object
        obj.sightline_marker_set.labels_in_front = False
    else:
        api.add_marker((0, 0, 0), label="Mill", **look)
    lit = render(scene, samples=4)[..., :3]
    rows, columns = np.nonzero(np.abs(lit - bare).max(axis=2) > 0.02)
    assert np.ptp(rows) < 26 and np.ptp(columns) < 44 and rows.max() < 45  # the plate alone
    sun.data.energy = 0
    label = np.s_[rows.min() + 2 : rows.max() - 1, columns.min() + 2 : columns.max() - 1]
    assert render(scene, samples=4)[..., :3][label] == pytest.approx(lit[label], abs=1e-3)
    assert lit[label].max() > 0.9 and lit[label].min() == pytest.approx(0.015, abs=1e-3)


@pytest.mark.parametrize("as_set", [True, False])
def test_what_blender_cannot_shape_or_has_no_glyph_for_is_named(scene, tmp_path, as_set):
    labels = ["Zu\u0308rich", "東京", "Москва", "القاهرة", "ירושלים", "दिल्ली", "ᏣᎳᎩ", "\x01"]
    (tmp_path / "names.csv").write_text("name,x,y\n" + "".join(f"{label},0,0\n" for label in labels), encoding="utf-8")
    load = api.import_marker_set if as_set else api.import_markers
    warnings = load(tmp_path / "names.csv", render_label=True, font=SERIF if as_set else None).warnings
    assert {each.code for each in warnings} == {"label_misdrawn"}
    named = {each.objects: each for each in warnings}
    assert set(named) == {(label,) for label in labels[3:7]}
    assert "Arabic" in named[(labels[3],)] and "boxes" in named[(labels[6],)]


def test_no_two_labels_overlap_or_blink_as_the_camera_flies_and_cuts(scene):
    first = fly(scene, (0, -40, 14), (30, -60, 60), frames=72)
    second = add_camera((0, -25, 25), name="Second", lens=30)
    for frame, camera in ((1, first), (61, second)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    rng = np.random.default_rng(2)
    places = rng.uniform(-6, 6, (24, 2))
    # Each has another width, by which its plate is known.
    labels = ["i" * (2 + index) for index in range(24)]
    priorities = rng.permutation(24)
    for part in (slice(0, 15), slice(15, 24)):
        api.add_marker_set(places[part], labels=labels[part], priorities=priorities[part], render_label=True)
    scene.frame_set(71)
    scene.frame_set(72)
    widths = sorted(box[2] - box[0] for box in drawn(scene))
    assert len(widths) == 24 and any(itertools.starmap(overlap, itertools.combinations(drawn(scene), 2)))

    baked = api.declutter_labels()
    assert (baked.frames, baked.labels, scene.frame_current) == (range(1, 73), 24, 72)
    shown = np.zeros((72, 24), dtype=bool)
    for frame in baked.frames:
        for _ in range(2 if frame in (1, 61) else 1):  # Blender 4.2 cuts only after it has evaluated
            scene.frame_set(frame)
        boxes = drawn(scene)
        assert not any(itertools.starmap(overlap, itertools.combinations(boxes, 2)))
        shown[frame - 1, [np.abs(np.subtract(widths, box[2] - box[0])).argmin() for box in boxes]] = True
    assert shown[:, priorities.argmax()].all() and shown.sum(axis=1).min() >= 4
    assert baked.never_shown == (~shown.any(axis=0)).sum()
    changes = [np.flatnonzero(np.diff(column, prepend=False, append=False)) for column in shown[:60].T]
    assert any(len(each) and each[0] > 0 for each in changes) and any(len(each) and each[-1] < 60 for each in changes)
    assert all(stop - start >= 24 for each in changes for start, stop in each.reshape(-1, 2) if 0 < start < stop < 60)
    assert min(np.diff(each)[1::2].min(initial=99) for each in changes) >= 12


def test_a_label_fades_evenly_before_a_ridge_hides_its_marker(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 64
    scene.render.film_transparent = True
    fly(scene, (0, -30, 30), (0, -30, 0), frames=96)
    add_box("Ridge", (0, -10, 0), (30, 1, 6)).is_holdout = True
    obj = api.add_marker_set([(0, 0, 0)], labels=["i"], size=0.01, render_label=True).object
    api.declutter_labels()

    def on(frame, read):
        scene.frame_set(frame)
        return read()

    def is_over_the_ridge():
        return scene.camera.location.z * 9.5 / 30 > 3

    last = max(frame for frame in range(1, 97) if on(frame, lambda: drawn(scene)))
    assert on(last, is_over_the_ridge) and not on(last + 1, is_over_the_ridge)
    opacities = [on(last - before, lambda: render(scene, samples=16)[12:26, 29:35, 3].mean()) for before in (8, 3, 0)]
    assert opacities == pytest.approx([1, 3.5 / 7.2, 0.5 / 7.2], abs=0.06)
    api.declutter_labels(behind_surfaces=False)
    assert len(on(96, lambda: drawn(scene))) == 1 and not api.marker_set(obj).warnings


def test_letters_keep_their_ids_for_motion_blur_as_other_labels_leave(scene):
    def ids():
        listing = bpy.context.evaluated_depsgraph_get().object_instances
        return {(each.object.name, each.persistent_id[:]) for each in listing if "Glyph" in each.object.name}

    camera = add_camera()
    api.add_marker_set([(-3, 0), (3, 0)], labels=["ab", "cd"], render_label=True)
    both = ids()
    camera.location.x = 4
    assert len(ids()) == 3 and ids() < both


def _move_key(scene, obj):
    scene.camera.location.x += 3
    scene.camera.keyframe_insert("location", frame=40)
    scene.frame_set(1)


def _drive_lens(scene, obj):
    scene.camera.data.driver_add("shift_y").driver.expression = "0.2"


CHANGES = {
    "a keyframe on another frame": _move_key,
    "a driver": _drive_lens,
    "the lens": lambda scene, obj: setattr(scene.camera.data, "lens", 30),
    "another camera": lambda scene, obj: add_camera((5, -30, 9)),
    "the resolution": lambda scene, obj: setattr(scene.render, "resolution_percentage", 50),
    "more frames": lambda scene, obj: setattr(scene, "frame_end", 60),
    "a point": lambda scene, obj: setattr(obj.data.vertices[0], "co", (1, 1, 0)),
    "a text": lambda scene, obj: setattr(obj.sightline_marker_set, "label", "Longer"),
    "the label size": lambda scene, obj: setattr(obj.sightline_marker_set, "label_size", 30),
    "the set's place": lambda scene, obj: setattr(obj, "location", (1, 0, 0)),
    "another set": lambda scene, obj: api.add_marker_set([(0, 0)], labels=["C"], render_label=True),
    "the terrain": lambda scene, obj: setattr(scene.objects["Floor"].data.vertices[0], "co", (-9, -9, 9)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_bake_says_when_it_is_out_of_date(scene, change):
    fly(scene, (0, -30, 30), (9, -30, 9))
    add_floor(20)
    obj = api.add_marker_set([(0, 0), (1, 0)], labels=["A", "B"], render_label=True).object
    api.declutter_labels()
    CHANGES[change](scene, obj)
    assert [each.code for each in api.marker_set(obj).warnings] == ["out_of_date"]
    api.declutter_labels()
    assert not api.marker_set(obj).warnings


def test_a_bake_names_a_new_resolution_and_notices_modifiers(scene):
    fly(scene, (0, -30, 30), (9, -30, 9), frames=2)
    hills = add_floor(20).modifiers.new("Hills", "DISPLACE")
    hills.texture = bpy.data.textures.new("Hills", "CLOUDS")
    obj = api.add_marker_set([(0, 0)], labels=["A"], render_label=True).object
    for owner, name, value, cause in (
        (hills, "strength", 5, "surfaces"),
        (hills.texture, "noise_scale", 2, "surfaces"),
        (scene.render, "resolution_percentage", 50, "resolution of 640 × 360 at 100%"),
    ):
        api.declutter_labels()
        hills.show_expanded = not hills.show_expanded
        assert not api.marker_set(obj).warnings
        setattr(owner, name, value)
        assert cause in api.marker_set(obj).warnings[0]


def test_a_bake_is_out_of_date_once_a_surface_moves_with_its_parent(scene):
    fly(scene, (0, -30, 30), (9, -30, 9), frames=2)
    site = add("Site")
    add_floor(20).parent = site
    obj = api.add_marker_set([(0, 0)], labels=["A"], render_label=True).object
    api.declutter_labels()
    assert not api.marker_set(obj).warnings
    site.location.z = 5
    assert [each.code for each in api.marker_set(obj).warnings] == ["out_of_date"]


def test_a_bake_is_out_of_date_once_its_labels_stand_on_a_taller_model(scene):
    fly(scene, (0, -30, 30), (9, -30, 9), frames=2)
    hut = add_box("Hut", (50, 0, 0), (1, 1, 1))
    tower = add_box("Tower", (60, 0, 0), (1, 1, 1))
    tower.data.vertices[0].co.z = 9
    obj = api.add_marker_set([(0, 0)], labels=["A"], render_label=True, model=hut).object
    api.declutter_labels()
    assert not api.marker_set(obj).warnings
    obj.sightline_marker.model = tower
    assert [each.code for each in api.marker_set(obj).warnings] == ["out_of_date"]


def test_a_bake_outlasts_saving_scrubbing_renaming_and_new_colors(scene, tmp_path):
    fly(scene, (0, -30, 30), (9, -30, 9))
    obj = api.add_marker_set([(0, 0), (0.1, 0)], labels=["A", "B"], render_label=True).object
    single = api.add_marker((5, 0, 0), label="Single", render_label=True)
    assert [(each.code, each.objects) for each in api.declutter_labels().warnings] == [("not_decluttered", ("Single",))]
    obj.name, scene.camera.name, obj.sightline_marker_set.color = "Renamed", "Eye", (0, 1, 0)
    single.object.location.x = 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    for frame in (30, 200):
        bpy.context.scene.frame_set(frame)
        assert not api.marker_set(bpy.data.objects["Renamed"]).warnings and len(drawn(bpy.context.scene)) == 1


@pytest.mark.parametrize("keys", [(0, 30), (-30, 0), (-30, 30)], ids=["leaves", "enters", "crosses"])
def test_a_label_that_is_in_the_picture_for_less_than_a_second_shows_all_that_time(scene, keys):
    camera = add_camera((0, -20, 20))
    scene.frame_end = 24
    for frame, x in zip((1, 24), keys):
        camera.location.x = x
        camera.keyframe_insert("location", frame=frame)
    api.add_marker_set([(0, 0)], labels=["Genève"], render_label=True)

    def frames_in_picture():
        found = []
        for frame in range(1, 25):
            scene.frame_set(frame)
            found += [frame for box in drawn(scene) if overlap(box, np.array([0, 0, 640, 360]))]
        return found

    before = frames_in_picture()
    assert api.declutter_labels().never_shown == 0
    assert frames_in_picture() == before and 0 < len(before) < 15


def test_only_a_label_that_would_fade_in_and_out_again_needs_a_second():
    def spans(*free):
        boxes = np.tile([0.0, 0, 9, 9], (2, 48, 1))
        boxes[0, slice(*free)] += 50
        flight = Flight([range(48)], 24, np.full((48, 2), 99), boxes.__getitem__, lambda _, frames: frames < 0)
        return [(span.first, span.last) for span in finish(declutter(np.array([2, 1]), flight)).spans[1:]]

    assert [spans(0, 9), spans(39, 48), spans(9, 30), spans(9, 33)] == [[(0, 8)], [(39, 47)], [], [(9, 32)]]


@pytest.mark.parametrize(("second", "named"), [(8, [("Second",)]), (1, [])])
def test_only_labels_of_high_priority_are_named_for_never_showing(scene, second, named):
    add_camera((0, -20, 20))
    scene.frame_end = 1
    labels = ["Far away", "First", "Second", *"abcdefg"]
    places = [(500, 0), *[(0, 0)] * 9]
    api.add_marker_set(places, labels=labels, priorities=[99, 9, second, *[1] * 7], render_label=True)
    assert [each.objects for each in api.declutter_labels().warnings if each.code == "never_shown"] == named
