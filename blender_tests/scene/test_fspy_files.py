"""What fSpy's files leave unsaid: a preset's sensor, the unit of an export, and how firm their lines are."""

import json

import bpy
import numpy as np
import pytest

from blender_tests.truth.fspy import project_bytes, project_state, segments
from blender_tests.truth.scenes import blender_pixels
from blender_tests.truth.views import looking, table_view
from sightline import api, cli
from sightline.api.marking import SolveAgainRequest, run_solve_again

SIZE = (800, 500)
POINTS = np.random.default_rng(0).uniform(0, 1, (12, 3))


def imported(tmp_path, state, **options):
    (tmp_path / "room.fspy").write_bytes(project_bytes(state, SIZE))
    return api.import_fspy(tmp_path / "room.fspy", **options)


def codes(solution):
    return [warning.code for warning in solution.warnings]


@pytest.mark.parametrize(("preset", "sensor_mm"), [("iphone_6s", 4.8), ("aps-c", 22.3), ("from_a_fork", 36)])
def test_a_project_without_a_camera_uses_its_presets_sensor_or_says_so(scene, tmp_path, preset, sensor_mm):
    state = project_state(looking((5, 0.3, 1.8), (1.3, 0.3, 0), size=SIZE), with_camera=False)
    state["globalSettings"]["calibrationMode"] = "OneVanishingPoint"
    state["calibrationSettingsBase"]["cameraData"]["presetId"] = preset
    state["calibrationSettings1VP"]["absoluteFocalLength"] = 0.9 * sensor_mm
    solution = imported(tmp_path, state)
    assert (solution.focal_px, solution.camera.data.sensor_width) == pytest.approx((720, sensor_mm))
    assert ("sensor_assumed" in codes(solution)) == (preset == "from_a_fork")


def test_the_json_export_takes_a_unit_at_every_door_and_warns_without_one(extension, tmp_path, capsys):
    view = table_view(size=SIZE)
    path = tmp_path / "room.json"
    path.write_text(json.dumps(project_state(view)["cameraParameters"]))
    assert codes(api.import_fspy(path)) == ["unit_assumed"]
    with pytest.raises(api.SightlineError, match=r"centimeters.*not 'cubits'"):
        api.import_fspy(path, unit="cubits")
    solution = api.import_fspy(path, unit="Centimeters")
    assert solution.camera.location[:] == pytest.approx(view.eye, abs=1e-5) and not solution.warnings

    extension.unit_settings.scale_length = 0.001
    bpy.ops.sightline.import_fspy(filepath=str(path), unit="CENTIMETERS")
    assert extension.camera.location[:] == pytest.approx(view.eye * 1000, abs=1e-2)

    assert cli.main(["fspy", str(path), "--unit", "cm"]) == 0
    assert bpy.context.scene.camera.location[:] == pytest.approx(view.eye, abs=1e-5)
    assert "unit" not in capsys.readouterr().err


def test_a_reference_distance_in_no_unit_gets_a_warning(scene, tmp_path):
    state = project_state(table_view(size=SIZE))
    state["calibrationSettingsBase"]["referenceDistanceUnit"] = "No unit"
    assert codes(imported(tmp_path, state)) == ["unit_assumed"]


@pytest.mark.parametrize("with_camera", [True, False])
@pytest.mark.parametrize("eye", [(-3, -4, 3), (-3, -4, 0.6), (0.9, -6, 2), (-14, -20, 3)])
def test_a_principal_point_from_a_third_vanishing_point_stays_when_solved_again(scene, tmp_path, eye, with_camera):
    """From low down, head-on or far off, the lines fix it only weakly."""
    view = looking(eye, (1.3, 0.7, 0.4), size=SIZE, center=(470, 190))
    state = project_state(view, with_camera)
    state["calibrationSettings2VP"]["principalPointMode"] = "FromThirdVanishingPoint"
    posts = view.project(np.array([[(0, 0, 0), (0, 0, 1)], [(2.7, 0, 0), (2.7, 0, 1)]]).reshape(-1, 3))
    state["controlPointsState2VP"]["thirdVanishingPoint"] = segments(posts.reshape(2, 2, 2), SIZE)
    camera = imported(tmp_path, state).camera
    run_solve_again(SolveAgainRequest(camera=camera))
    assert blender_pixels(camera, POINTS) == pytest.approx(view.project(POINTS), abs=0.05)
    assert camera.location[:] == pytest.approx(eye, abs=0.005)
