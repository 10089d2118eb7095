"""Every operator's `execute`, with undo and redo around it."""

import json
import re

import bpy
import numpy as np
import pytest

import sightline
from blender_tests.truth.drawings import draw_room, room_view
from blender_tests.truth.fspy import project_bytes, project_state
from blender_tests.truth.scenes import add_box, census
from blender_tests.truth.workspace import VIEW, furnish
from sightline import api, ui
from sightline.ui import menus
from sightline.ui.entries import PhotoSetting
from sightline.ui.photo import mends
from sightline.ui.sight import live, results

ops = bpy.ops.sightline
OPERATORS = {cls.bl_idname.split(".")[1]: cls for cls in ui.CLASSES if issubclass(cls, bpy.types.Operator)}


def named(name):
    return bpy.data.objects[name]


def photo_settings():
    return bpy.context.scene.camera.sightline_photo


def ground_normal():
    bpy.context.view_layer.update()
    return bpy.context.scene.sightline.ground.object.matrix_world.col[2][:3]


def selection():
    return sorted(obj.name for obj in bpy.context.selected_objects)


# Each operator's properties, something to read afterwards, and what that must then be.
CHANGES = {
    "solve_camera": (
        {"filepath": "photo.png", "corners": VIEW.corners.ravel(), "size": (5.48, 0)},
        lambda: bpy.context.scene.camera.location.z,
        4,
    ),
    "match_photo": ({"filepath": "room.png", "camera_height": 5}, lambda: bpy.context.scene.camera.location.z, 5),
    "turn_axes": ({"quarters": 2}, lambda: bpy.context.scene.camera.location[:], VIEW.eye * (-1, -1, 1)),
    "mend": ({"mend": "SWAP_SIDES"}, lambda: photo_settings().width, 1.525),
    "add_sun": (
        dict(zip(("foot", "top", "shadow_tip"), VIEW.project([(1, 1, 0), (1, 1, 0.4), (1.3, 1, 0)]))),
        lambda: photo_settings().sun_aim[:],
        (-0.6, 0, 0.8),
    ),
    "import_fspy": ({"filepath": "room.fspy"}, lambda: bpy.context.scene.camera.data.sensor_width, 23.5),
    "import_lens": ({"filepath": "lens.json"}, lambda: photo_settings().solved_lens[0], 300),
    "add_mark": (
        {"kind": "Z", "pixels": (*VIEW.lines("z", [(0, 0, 0)]).ravel(), 0, 0, 0, 0)},
        lambda: len(photo_settings().marks),
        5,
    ),
    "import_known_points": ({"filepath": "points.csv"}, lambda: len(photo_settings().marks), 6),
    "remove_mark": ({}, lambda: len(photo_settings().marks), 0),
    "drag_mark": ({"index": 2, "pixel": (130, 140)}, lambda: photo_settings().marks[0].start[:], (130, 140)),
    "set_board_size": ({"width": 5.48, "length": 3.05}, lambda: photo_settings().measurements[0].value, 5.48),
    "measure": ({"a": VIEW.corners[1], "b": VIEW.corners[2]}, lambda: photo_settings().measurements[-1].value, 1.525),
    "remove_measurement": ({}, lambda: len(photo_settings().measurements), 0),
    "set_up_composite": ({}, lambda: bpy.context.scene.render.film_transparent, True),
    "project_photo": ({}, lambda: len(named("Box").material_slots), 1),
    "pick_ground": ({"pixel": VIEW.corners[1]}, lambda: named("Box").location[:], (2.74, 0, 0.5)),
    "slide_on_ground": ({"offset": (1, -2)}, lambda: named("Box").location[:], (2, -1, 0.5)),
    "ground_from_face": ({"normal": (0, 3, 4)}, lambda: "Ground" in bpy.data.objects and ground_normal()[1], 0.6),
    "ground_from_points": (
        {"points": (0, 0, 0, 1, 0, 0, 0, 4, 3)},
        lambda: "Ground" in bpy.data.objects and ground_normal()[1],
        -0.6,
    ),
    "add_marker": ({"location": (1, 2, 3), "label": "New"}, lambda: bpy.context.active_object.location[:], (1, 2, 3)),
    "import_markers": ({"filepath": "points.csv"}, lambda: len(bpy.data.collections["Markers"].objects), 3),
    "georeference": ({"south_west": "47 8", "north_east": "48 9"}, lambda: bool(named("Box").sightline_map), True),
    "add_camera": ({"location": (1, 2, 3), "focal_mm": 4}, lambda: bpy.context.active_object.location[:], (1, 2, 3)),
    "add_zone": ({"opposite": (1, 1, 0), "density": 80}, lambda: bpy.context.active_object.sightline_zone_density, 80),
    "set_observer": ({}, lambda: bpy.context.scene.sightline.observer == named("Box"), True),
    "select_visible": ({}, lambda: selection() == ["Box", "Floor", "Here"], True),
    "select_unseen": ({}, lambda: selection() == ["Hidden"], True),
    "add_class": ({}, lambda: len(bpy.context.scene.sightline.dataset.classes), 1),
    "view_area": ({"observer": "Guard"}, lambda: "Guard View Area" in bpy.data.objects, True),
    "walk": ({"observer": "Guard", "offset": (0, 9)}, lambda: named("Guard").location.y, 0.2),
}
EXPORTS = {
    "export_camera": ("out.json", b"camera_matrix"),
    "export_measurements": ("out.csv", b"2.74"),
    "rectify": ("out.png", b"PNG"),
    "export_markers": ("out.csv", b"Here"),
    "export_visibility": ("out.csv", b"blocked"),
    "export_coverage": ("out.png", b"PNG"),
}
TESTED_BELOW = {
    "check_visibility",
    "check_frames",
    "coverage",
    "toggle_live",
    "clear_visibility",
    "use_photo",
    "solve_again",
    "move_match_back",
    "go_to_blind_spot",
    "click_point",
}
# In the tests of automatic matches, references and composites.
TESTED_ELSEWHERE = {"pick_board", "set_length", "pick_vertex", "point_at_cursor", "turn_off_lamps"}
# In `test_shot_operators`.
TESTED_ELSEWHERE |= {"next_photo", "solve_together", "add_tie", "remove_tie", "solve_alone", "locate", "export_ties"}
TESTED_ELSEWHERE |= {"track_board", "track_again", "remove_correction", "next_flagged_frame"}
# In `test_guards` and `test_datasets`.
TESTED_ELSEWHERE |= {"check_guards", "remove_class", "move_class", "export_dataset"}
# In `test_proposals`.
TESTED_ELSEWHERE |= {"suggest_cameras"}
# In `test_set_operators`.
TESTED_ELSEWHERE |= {"drop_markers", "gather_markers", "take_out_markers", "declutter_labels", "clear_fades"}
MOUSE_ONLY = {"hover_ground", "drag_cone", "delete_handle"}

FINISHES = None
NO_PHOTO = "The scene's camera has no photo"
NO_POINT = "Choose a known point"
NO_CAMERA = "There is no camera"
NO_OBSERVER = "Add a camera, or an object to look from"
NO_RESULTS = "Run Check Visibility first"
NO_MAP = "Run Map Coverage first"
ONE_PHOTO = "Match a second photo first"
NO_TIE = "The photo has no ties"
NO_FOOTAGE = "The scene's camera has no footage"
WRONG_MODE = "Switch to Object Mode"
STATES = ("empty", "edit mode", "deleted", "renamed")
# In each of STATES, how the operator's refusal starts.
OUTCOMES = {
    "add_class": (FINISHES,) * 4,
    "check_guards": ("Choose the collection of guards",) * 4,
    **dict.fromkeys(("remove_class", "move_class", "export_dataset"), ("Add a class first",) * 4),
    "add_mark": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    **dict.fromkeys(("add_camera", "add_marker", "add_zone"), (FINISHES, WRONG_MODE, FINISHES, FINISHES)),
    "add_sun": (NO_PHOTO, WRONG_MODE, NO_PHOTO, FINISHES),
    "add_tie": (NO_PHOTO, ONE_PHOTO, NO_PHOTO, ONE_PHOTO),
    "check_frames": (NO_OBSERVER, FINISHES, NO_OBSERVER, FINISHES),
    "check_visibility": (NO_OBSERVER, FINISHES, NO_OBSERVER, FINISHES),
    "clear_visibility": (FINISHES, FINISHES, FINISHES, FINISHES),
    "clear_fades": ("Choose a marker set",) * 4,
    "declutter_labels": ("Add a marker first", WRONG_MODE, "Add a marker first", "No marker set"),
    "drop_markers": ("Add a marker first", WRONG_MODE, "Add a marker first", FINISHES),
    "gather_markers": ("Select the markers", WRONG_MODE, "Select the markers", "Select the markers"),
    "georeference": ("Make the map", WRONG_MODE, "Make the map", FINISHES),
    "take_out_markers": ("Select points",) * 4,
    "click_point": (NO_PHOTO, NO_POINT, NO_PHOTO, NO_POINT),
    "coverage": ("Choose the floor", WRONG_MODE, "Choose the floor", FINISHES),
    "drag_mark": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "export_camera": ("The scene has no camera", FINISHES, "The scene has no camera", FINISHES),
    "export_coverage": (NO_MAP, FINISHES, NO_MAP, FINISHES),
    "export_markers": ("Add a marker first", FINISHES, "Add a marker first", FINISHES),
    "export_measurements": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "export_ties": (NO_PHOTO, NO_TIE, NO_PHOTO, NO_TIE),
    "export_visibility": (NO_RESULTS, FINISHES, FINISHES, FINISHES),
    "go_to_blind_spot": (NO_MAP, FINISHES, NO_MAP, FINISHES),
    "ground_from_face": (FINISHES, FINISHES, FINISHES, FINISHES),
    "ground_from_points": (FINISHES, FINISHES, FINISHES, FINISHES),
    "import_fspy": (FINISHES, FINISHES, FINISHES, FINISHES),
    "import_known_points": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "import_lens": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "import_markers": (FINISHES, WRONG_MODE, FINISHES, FINISHES),
    "locate": (NO_PHOTO, NO_TIE, NO_PHOTO, NO_TIE),
    "match_photo": (FINISHES, FINISHES, FINISHES, FINISHES),
    "measure": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "mend": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "move_match_back": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "next_flagged_frame": (NO_PHOTO, NO_FOOTAGE, NO_PHOTO, NO_FOOTAGE),
    "next_photo": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "pick_board": (NO_PHOTO, "No rectangle", NO_PHOTO, "No rectangle"),
    "pick_ground": (NO_CAMERA, FINISHES, NO_CAMERA, FINISHES),
    "pick_vertex": (NO_PHOTO, NO_POINT, NO_PHOTO, NO_POINT),
    "point_at_cursor": (NO_PHOTO, NO_POINT, NO_PHOTO, NO_POINT),
    "project_photo": (NO_PHOTO, WRONG_MODE, NO_PHOTO, FINISHES),
    "rectify": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "remove_correction": (NO_PHOTO, NO_FOOTAGE, NO_PHOTO, NO_FOOTAGE),
    "remove_mark": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "remove_measurement": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "remove_tie": (NO_PHOTO, NO_TIE, NO_PHOTO, NO_TIE),
    "select_unseen": (NO_RESULTS, WRONG_MODE, FINISHES, FINISHES),
    "select_visible": (NO_RESULTS, WRONG_MODE, FINISHES, FINISHES),
    "set_board_size": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "set_length": (NO_PHOTO, "Choose a known length", NO_PHOTO, "Choose a known length"),
    "set_observer": ("Select the object", FINISHES, "Select the object", FINISHES),
    "set_up_composite": (NO_PHOTO, WRONG_MODE, NO_PHOTO, FINISHES),
    "slide_on_ground": ("Nothing is selected", WRONG_MODE, "Nothing is selected", FINISHES),
    "solve_again": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "solve_alone": (NO_PHOTO, "The photo is solved alone", NO_PHOTO, "The photo is solved alone"),
    "solve_camera": (FINISHES, FINISHES, FINISHES, FINISHES),
    "solve_together": (NO_PHOTO, ONE_PHOTO, NO_PHOTO, ONE_PHOTO),
    "suggest_cameras": ("Choose the floor", "Add a camera first") * 2,
    "toggle_live": (FINISHES, FINISHES, FINISHES, FINISHES),
    "track_again": (NO_PHOTO, NO_FOOTAGE, NO_PHOTO, NO_FOOTAGE),
    "track_board": ("With no window to click in",) * 4,
    "turn_axes": (NO_PHOTO, FINISHES, NO_PHOTO, FINISHES),
    "turn_off_lamps": (NO_PHOTO, WRONG_MODE, NO_PHOTO, FINISHES),
    "use_photo": (NO_CAMERA, FINISHES, NO_CAMERA, FINISHES),
    "view_area": (NO_OBSERVER, FINISHES, NO_OBSERVER, 'There is no object called "Guard"'),
    "walk": (NO_OBSERVER, WRONG_MODE, NO_OBSERVER, 'There is no object called "Guard"'),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return draw_room(tmp_path_factory.mktemp("room") / "room.png", room_view())


@pytest.fixture
def files(photo, room, tmp_path, monkeypatch):
    """Those that CHANGES names, in the working folder. Gives the photo."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.fspy").write_bytes(project_bytes(project_state(VIEW), VIEW.size))
    (tmp_path / "room.png").symlink_to(room)
    (tmp_path / "points.csv").write_text("label,x,y\nA,0,0\nB,1,1\n")
    (tmp_path / "lens.json").write_text(
        json.dumps({"image_size": VIEW.size, "camera_matrix": VIEW.but(focal=300).matrix.tolist()})
    )
    return photo(VIEW.size)


@pytest.fixture
def furnished(extension, files):
    return furnish(files)


def test_no_operator_is_left_out():
    assert set(OPERATORS) == {*CHANGES, *EXPORTS, *TESTED_BELOW, *TESTED_ELSEWHERE, *MOUSE_ONLY}
    assert set(OPERATORS) == {*OUTCOMES, *MOUSE_ONLY}


@pytest.mark.parametrize("name", CHANGES)
def test_an_operator_does_its_job_in_one_undo_step(furnished, name):
    properties, read, expected = CHANGES[name]
    bpy.ops.ed.undo_push()
    before = read(), census()[0]
    assert before[0] != pytest.approx(expected, abs=1e-3) and "UNDO" in OPERATORS[name].bl_options
    assert getattr(ops, name)(**properties) == {"FINISHED"}
    bpy.ops.ed.undo_push()
    assert read() == pytest.approx(expected, abs=1e-3)
    bpy.ops.ed.undo()
    assert (read(), census()[0]) == before
    bpy.ops.ed.redo()
    assert read() == pytest.approx(expected, abs=1e-3) and ops.check_visibility() == {"FINISHED"}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_writes_its_file_and_refuses_a_missing_folder(furnished, tmp_path, name):
    file, expected = EXPORTS[name]
    assert getattr(ops, name)(filepath=file) == {"FINISHED"} and expected in (tmp_path / file).read_bytes()
    with pytest.raises(RuntimeError, match="does not exist"):
        getattr(ops, name)(filepath=f"nowhere/{file}")


def test_the_remaining_operators(furnished, tmp_path):
    ops.check_frames(frame_start=3, frame_end=5)
    assert results.current().timeline.seen["Box"] == [3, 4, 5]
    ops.export_visibility(filepath="boxes.json", format="COCO", source="RANGE")
    assert len(json.loads((tmp_path / "boxes.json").read_text())["images"]) == 3
    ops.import_known_points(filepath="points.csv")
    ops.click_point(pixel=VIEW.corners[0])
    assert [mark.needs_pixel for mark in photo_settings().marks[4:]] == [False, True]
    ops.go_to_blind_spot()
    assert bpy.context.scene.cursor.location.length > 1
    ops.toggle_live()
    assert live.is_on()
    ops.clear_visibility()
    assert not live.is_on() and results.current().answer is None
    furnished.location, bpy.context.scene.render.resolution_x = (9, 9, 9), 77
    ops.solve_again()
    assert furnished.location[:] == pytest.approx((9, 9, 9), abs=1e-4)
    ops.move_match_back()
    ops.use_photo()
    assert furnished.location[:] == pytest.approx(VIEW.eye, abs=1e-4) and bpy.context.scene.render.resolution_x == 320


def test_clicking_a_row_selects_its_object(furnished):
    names = [record.name for record in results.current().answer.records.records]
    bpy.context.window_manager.sightline.row = names.index("Hidden")
    assert selection() == ["Hidden"]
    bpy.data.objects.remove(named("Box"))
    bpy.context.window_manager.sightline.row = names.index("Box")
    assert selection() == []


def put_file_in(state, photo):
    if state == "empty":
        return
    furnish(photo)
    stored = bpy.context.scene.sightline
    stored.observer = named("Guard")
    stored.ground.source = "OBJECT"
    stored.ground.object = named("Floor")
    if state == "edit mode":
        bpy.ops.object.mode_set(mode="EDIT")
    for obj in list(bpy.data.objects):
        if state == "deleted":
            bpy.data.objects.remove(obj)
        elif state == "renamed":
            obj.name += " 2"


def valid_properties(name):
    if name in EXPORTS:
        return {"filepath": EXPORTS[name][0]}
    return CHANGES[name][0] if name in CHANGES else {}


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", OUTCOMES)
def test_what_an_operator_does_in_an_awkward_file(extension, files, name, state):
    put_file_in(state, files)
    refusal = OUTCOMES[name][STATES.index(state)]
    operator = getattr(ops, name)
    if refusal is FINISHES:
        assert operator(**valid_properties(name)) == {"FINISHED"}
        return
    before = census()
    # Blender puts these words before a failed poll's message, or before a report.
    with pytest.raises(RuntimeError, match=rf"^(Operator \S+poll\(\)|Error:) {re.escape(refusal)}"):
        operator(**valid_properties(name))
    assert census() == before


def test_every_operator_is_in_a_menu_and_described_in_blenders_style():
    entries = [entry for menu in menus.CLASSES for entry in menu.entries if not isinstance(entry, PhotoSetting | None)]
    listed = {entry if isinstance(entry, str) else entry.name for entry in entries}
    assert listed == {name for name, cls in OPERATORS.items() if "INTERNAL" not in cls.bl_options}
    assert all(cls.__doc__ and not cls.__doc__.strip().endswith(".") for cls in OPERATORS.values())


def test_every_button_under_a_warning_is_in_a_menu_too():
    def labels(entries):
        return {entry if isinstance(entry, str) else entry.text for entry in entries if entry}

    offered = labels(entry for entries in (mends.BY_HAND, *mends.MENDS.values()) for entry in entries)
    assert offered <= labels(entry for menu in menus.CLASSES for entry in menu.entries)


def hooks():
    lists = {
        name: list(value)
        for name in dir(bpy.app.handlers)
        if isinstance(value := getattr(bpy.app.handlers, name), list)
    }
    classes = [name for name in dir(bpy.types) if "SIGHTLINE" in name]
    return lists, classes, hasattr(bpy.types.Scene, "sightline"), bpy.app.timers.is_registered(live.tick)


def test_enabling_and_disabling_20_times_leaves_nothing_behind(scene, photo):
    sightline.register()
    sightline.unregister()
    clean = hooks()
    assert clean[1:] == ([], False, False)
    assert not [one for found in clean[0].values() for one in found if "sightline" in one.__module__]
    camera = api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board).camera
    add_box("Box", (1, 1, 0))
    for _ in range(20):
        sightline.register()
        ops.toggle_live()
        ops.check_visibility()
        assert np.allclose([mark.start for mark in camera.sightline_photo.marks], VIEW.corners)
        sightline.unregister()
        assert hooks() == clean and results.latest.answer is None
