"""Files that earlier releases saved open whole, and give the results that those releases gave."""

import json
import re
from pathlib import Path

import bpy
import numpy as np
import pytest

import sightline
from blender_tests.stored.results import PIXELS, of_camera, results
from blender_tests.stored.values import changed, declarations, settings, stored_values
from blender_tests.truth.render import compositor_trees
from blender_tests.truth.scenes import blender_pixels, census
from blender_tests.truth.views import table_view
from sightline import api
from sightline.cli import main
from sightline.scene import lifetime
from sightline.scene.photos.match import Match
from sightline.scene.photos.solution import solution_of
from sightline.scene.settings.marker import MarkerSettings
from sightline.scene.settings.per_scene import GroundSettings, SceneSettings
from sightline.scene.settings.versions import VERSION

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.blend"))
VIEW = table_view(size=(160, 120))
OUTLIERS = tuple(f"Point {number}" for number in range(2, 21, 3))


def recorded(name, section):
    return json.loads((FOLDER / f"{name}.json").read_text())[section]


def open_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / f"{name}.blend"), use_scripts=False)


def leaves(value, path=""):
    """Nested results as one flat table, with a table's numbers as numbers."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {leaf: one for key, item in items for leaf, one in leaves(item, f"{path}/{key}").items()}
    is_number = isinstance(value, str) and re.fullmatch(r"-?[\d.]+(e-?\d+)?", value)
    return {path: float(value) if is_number else value}


# To exported files, since the first records.
ADDED_KEYS = re.compile(
    r".*/distortion_model|/coverage/(open_|required_|share_at_|installations|storeys|zones|cells/(is_open|storey)).*"
)


def assert_same_results(found, expected):
    """To float32's rounding, which is how a camera is stored. An error bar magnifies that of its covariance."""
    close = leaves(expected)
    for path, value in close.items():
        if isinstance(value, float):
            close[path] = pytest.approx(value, rel=1e-3 if path.endswith("length/1") else 2e-5, abs=2e-5)
    found = leaves(json.loads(json.dumps(found)))
    assert {path: value for path, value in found.items() if path in close or not ADDED_KEYS.fullmatch(path)} == close


def changed_values(name):
    """A measurement's value and error are worked out anew, and are compared among the results."""
    open_file(name)
    stored = {key: value for key, value in recorded(name, "values").items() if not key.endswith((".value", ".sigma"))}
    return changed({key: value for key, value in stored.items() if "sightline_version" not in key}, stored_values())


@pytest.mark.parametrize("name", NAMES)
def test_every_value_default_and_enum_number_is_as_it_was(extension, name):
    assert changed(recorded(name, "declarations"), declarations()) == []
    assert changed_values(name) == []


@pytest.fixture
def redeclare(scene):
    """Enables the extension with other options for one property, as a careless edit of its source would."""
    originals = []

    def enable_with(group, name, **options):
        original = group.__annotations__[name]
        originals.append((group, name, original))
        sightline.register()
        sightline.unregister()
        group.__annotations__[name] = original.function(**original.keywords | options)
        sightline.register()

    yield enable_with
    sightline.unregister()
    for group, name, original in originals:
        group.__annotations__[name] = original


def test_swapped_enum_numbers_are_noticed_also_where_no_file_uses_them(redeclare):
    numbers = {"FLAG": 2, "DISC": 1}
    items = MarkerSettings.__annotations__["shape"].keywords["items"]
    redeclare(MarkerSettings, "shape", items=[(*item[:3], numbers.get(item[0], item[3])) for item in items])
    assert changed(recorded("first", "declarations"), declarations()) == [
        "object.sightline_marker.shape=FLAG",
        "object.sightline_marker.shape=DISC",
    ]


def test_swapped_enum_numbers_are_noticed_in_a_files_values(redeclare):
    items = [("LOWEST", "", "", 1), ("ORIGIN", "", "", 0)]
    redeclare(GroundSettings, "rest_on", items=items)
    assert changed_values("first") == ["scene.sightline.ground.rest_on"]


def test_a_changed_default_is_noticed(redeclare):
    redeclare(SceneSettings, "marker_margin", default=17)
    assert changed(recorded("first", "declarations"), declarations()) == ["scene.sightline.marker_margin"]
    assert changed_values("first_edited") == ["scene.sightline.marker_margin"]


def settings_saved_in(name):
    open_file(name)
    return {re.sub(r"\[.*?\]", "", path) for path, owner, key in settings() if owner.is_property_set(key)}


def unsaved(declared, saved):
    derived = {"object.sightline_marker.altitude", "object.sightline_photo.marks.name"}
    derived.add("object.sightline_observer.step_height")
    derived |= {f"object.sightline_marker_set.{name}" for name in ("label", "shape", "color", "size", "priority")}
    derived |= {f"object.sightline_photo.measurements.{name}" for name in ("value", "sigma")}
    plain = {key for key, facts in declared.items() if facts.keys() & {"default", "to"}}
    return {key for key in plain - derived if not key.endswith(".name")} - saved


def test_no_stored_setting_is_missing_from_the_files(extension):
    pinned = {key for name in NAMES for key in recorded(name, "declarations")}
    assert declarations().keys() - pinned == set()
    assert unsaved(declarations(), set().union(*map(settings_saved_in, NAMES))) == set()


def test_one_file_uses_every_setting_of_its_release(extension):
    assert unsaved(recorded("ninth", "declarations"), settings_saved_in("ninth")) == set()


@pytest.mark.parametrize("name", NAMES)
def test_the_results_are_the_same_also_after_saving_again(extension, tmp_path, name):
    open_file(name)
    assert_same_results(results(), recorded(name, "results"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    assert_same_results(results(), recorded(name, "results"))


@pytest.mark.parametrize(
    ("name", "added"), [("Points", []), ("Lines", []), ("Level", []), ("Moved", []), ("Project", ["focal_uncertain"])]
)
def test_an_old_match_solves_again_to_the_same_camera_and_warnings(extension, name, added):
    """An fSpy project's marks have never been diagnosed, since its camera came with it."""
    open_file("first_edited")
    camera = bpy.data.objects[name]
    api.use_photo(camera)
    before = solution_of(Match(camera))
    pixels = blender_pixels(camera, VIEW.box_top)
    bpy.ops.sightline.solve_again()
    after = solution_of(Match(camera))
    assert blender_pixels(camera, VIEW.box_top) == pytest.approx(pixels, abs=0.01)
    assert after.outliers == before.outliers
    assert {warning.code for warning in after.warnings} == {*(warning.code for warning in before.warnings), *added}


def test_an_exported_camera_still_gives_its_lens(scene, photo, tmp_path):
    content = recorded("first", "results")["photo"]["camera"]
    (tmp_path / "camera.json").write_text(json.dumps(content))
    solution = api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board, known_lens=tmp_path / "camera.json")
    expected = (content["camera_matrix"][0][0], *content["dist_coeffs"][:2])
    assert (solution.focal_px, *solution.distortion) == pytest.approx(expected, rel=1e-5)


def bring_in(path, link):
    with bpy.data.libraries.load(str(path), link=link) as (offered, wanted):
        wanted.objects = offered.objects
    for obj in wanted.objects:
        if not obj.name.startswith("."):
            bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()


WAYS_IN = {
    "opened": lambda: open_file("first_edited"),
    "appended": lambda: bring_in(FOLDER / "first_edited.blend", link=False),
}


def open_before_enabling():
    sightline.unregister()
    open_file("first_edited")
    sightline.register()


@pytest.mark.parametrize("way_in", [*WAYS_IN.values(), open_before_enabling], ids=[*WAYS_IN, "enabled later"])
def test_an_old_file_is_migrated(extension, way_in):
    way_in()
    objects = bpy.data.objects
    record = objects["Points"].sightline_photo
    assert objects["Points"].sightline_version == objects["Pin"].sightline_version == VERSION
    assert [mark.id for mark in record.marks] == list(range(1, 31)) and record.last_mark_id == 30
    assert [at + 1 for at, mark in enumerate(record.marks) if mark.is_outlier] == list(range(2, 21, 3))
    assert record.warning_codes.split() == ["outlier"] * 6
    followers = [objects[name] for name in ("Board", "Shadow Catcher", "Board Ground")]
    before = [np.array(obj.matrix_world.translation) for obj in followers]
    objects["Moved"].location.x += 3
    bpy.context.view_layer.update()
    for obj, place in zip(followers, before):
        assert obj.matrix_world.translation[:] == pytest.approx(place + np.array([3, 0, 0]), abs=1e-5)


def test_an_old_copy_of_a_camera_gives_up_the_originals_objects(extension, tmp_path):
    lifetime.unregister()
    open_file("first_edited")
    twin = bpy.data.objects["Moved"].copy()
    twin.name, twin.location.x = "A Copy", 7
    bpy.context.scene.collection.objects.link(twin)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copied.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "copied.blend"))
    lifetime.register()
    boards = [bpy.data.objects[name].sightline_photo.board_mesh for name in ("A Copy", "Moved")]
    assert boards == [None, bpy.data.objects["Board"]]


def test_old_compositor_nodes_may_be_renamed(extension):
    open_file("first_edited")
    scene = bpy.context.scene
    nodes = compositor_trees(scene)[0].nodes
    nodes["Sightline Photo"].name = "Plate"
    api.use_photo(bpy.data.objects["Level"])
    assert nodes["Plate"].image == bpy.data.objects["Level"].sightline_photo.backdrop


def test_linked_data_is_read_in_its_old_form(extension):
    bring_in(FOLDER / "first_edited.blend", link=True)
    expected = recorded("first_edited", "results")
    for name in ("Points", "Lines", "Level", "Moved"):
        found = of_camera(bpy.data.objects[name])
        assert_same_results(*({key: one[key] for key in ("length", "camera")} for one in (found, expected[name])))
    camera = bpy.data.objects["Points"]
    assert camera.sightline_version == 1 and not any(mark.id for mark in camera.sightline_photo.marks)
    assert (Match(camera).mark_ids, solution_of(Match(camera)).outliers) == (list(range(1, 31)), OUTLIERS)
    assert [warning.code for warning in api.measure(bpy.data.objects["Lines"], *PIXELS).warnings] == [
        "focal_assumed",
        "no_scale",
    ]
    api.use_photo(camera)
    with pytest.raises(RuntimeError, match="linked from another file"):
        bpy.ops.sightline.solve_again()

    bpy.context.scene.camera = local = camera.make_local()
    local.data.make_local()
    local.sightline_photo.active_mark = 0
    bpy.ops.sightline.remove_mark()
    assert local.sightline_version == VERSION and [mark.id for mark in local.sightline_photo.marks] == [*range(2, 31)]


def test_saving_numbers_what_sightline_used_and_nothing_else(extension, tmp_path):
    def saved_versions():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
        holders = (*bpy.data.scenes, *bpy.context.scene.objects)
        return {data.name: data.sightline_version for data in holders if data.is_property_set("sightline_version")}

    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert saved_versions() == {}
    api.add_marker((0, 0, 0), label="Pin")
    bpy.data.objects["Light"].sightline_observer.radius = 3
    assert saved_versions() == dict.fromkeys(["Scene", "Pin", "Light"], VERSION)


@pytest.fixture
def newer_file(extension, tmp_path):
    open_file("second")
    for data in (bpy.context.scene, bpy.data.objects["photo"], bpy.data.objects["Pin"]):
        data.sightline_version = VERSION + 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    return tmp_path / "newer.blend"


def test_data_from_a_newer_sightline_is_left_alone_with_a_warning(newer_file, capfd):
    before = stored_values()
    capfd.readouterr()
    bpy.ops.wm.open_mainfile(filepath=str(newer_file))
    assert 'A newer Sightline saved "Scene", "photo", "Pin"' in capfd.readouterr().err
    camera, things = bpy.context.scene.camera, census()
    warning = api.measure(camera, *PIXELS).warnings[0]
    assert (warning.code, warning.objects) == ("newer_data", ("photo",))
    for edit in (
        lambda: api.set_up_composite(camera),
        lambda: api.add_marker((0, 0, 0)),
        bpy.ops.sightline.solve_again,
    ):
        with pytest.raises((api.SightlineError, RuntimeError), match="newer Sightline"):
            edit()
    camera.sightline_photo.width = 9
    bpy.ops.wm.save_mainfile()
    assert changed(before, stored_values()) == ["object[photo].sightline_photo.width"] and census() == things


def test_a_command_warns_of_newer_data(newer_file, capfd):
    assert main(["pick", str(newer_file), "--pixel", "60,75"]) == 0
    assert "Warning: A newer Sightline saved" in capfd.readouterr().out


def test_a_composite_from_blender_4_still_switches_its_photo(extension, tmp_path):
    open_file("fourth")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    group = bpy.data.node_groups["Photo by Camera"]
    switching = [curve for curve in group.animation_data.drivers if curve.driver.expression == "shooting==own"]
    assert [type(group.path_resolve(curve.data_path)) for curve in switching] == [bool]
