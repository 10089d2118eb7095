import contextlib
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blender_tests.truth.fspy import project_bytes, project_state
from blender_tests.truth.views import table_view
from sightline.core.jobs.errors import SightlineError
from sightline.formats.fspy import read_fspy
from sightline.formats.fspy_marks import marks_and_options

VIEW = table_view(size=(64, 48))
WHOLE = project_bytes(project_state(VIEW), VIEW.size)


def read(data):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "room.fspy").write_bytes(data)
        return read_fspy(Path(folder) / "room.fspy")


def paths(value, above=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*above, key)
        yield from paths(child, (*above, key))


@given(st.integers(4, len(WHOLE) - 1))
def test_a_project_cut_anywhere_says_so(length):
    with pytest.raises(SightlineError, match="cut short"):
        read(WHOLE[:length])


def with_value(path, value):
    state = holder = json.loads(json.dumps(project_state(VIEW)))
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return project_bytes(state, VIEW.size)


CAMERA = "cameraParameters"
CAMERA_NUMBERS = [
    (CAMERA, "imageWidth"),
    (CAMERA, "imageHeight"),
    (CAMERA, "relativeFocalLength"),
    (CAMERA, "principalPoint", "x"),
    (CAMERA, "cameraTransform", "rows", 0, 3),
]


@pytest.mark.parametrize("path", CAMERA_NUMBERS, ids=str)
@pytest.mark.parametrize(
    ("value", "cause"), [("text", r"must be .*, not "), (float("nan"), "must be finite"), (1e300, "must lie within")]
)
def test_a_damaged_number_of_the_camera_is_refused(path, value, cause):
    with pytest.raises(SightlineError, match=f"fSpy.* {cause}"):
        read(with_value(path, value))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ((CAMERA, "relativeFocalLength"), 0, "greater than zero"),
        ((CAMERA, "cameraTransform", "rows", 0, 0), 5, "is damaged"),
        ((CAMERA, "cameraTransform", "rows"), np.diag([1, 1, -1, 1]).tolist(), "is damaged"),
        ((CAMERA, "principalPoint"), {"x": 1}, "it has no 'y'"),
        ((CAMERA, "cameraTransform"), [], "of the wrong kind"),
        (("controlPointsStateBase", "firstVanishingPoint", "lineSegments"), [], "has no lines"),
        (("calibrationSettingsBase", "firstVanishingPointAxis"), "wPositive", "must be one of x, y, z"),
    ],
)
def test_a_damaged_project_is_refused_with_its_cause(path, value, cause):
    with pytest.raises(SightlineError, match=cause):
        read(with_value(path, value))


@settings(max_examples=400)
@given(
    st.sampled_from([path for path in paths(project_state(VIEW)) if path[0] != CAMERA]),
    st.sampled_from([None, 0, -1, 1e300, float("nan"), "", "text", [], [1], {}, {"x": 1}, True]),
)
def test_damage_elsewhere_never_crashes_or_changes_the_camera(path, value):
    """Which values matter depends on the project's mode, so this is about crashes; the causes are tested above."""
    with contextlib.suppress(SightlineError):
        project = read(with_value(path, value))
        assert np.array_equal(project.camera.pose, read(WHOLE).camera.pose)
        marks_and_options(project, VIEW.size)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\x89PNG" + bytes(40), "not an fSpy project"), (b"fspy\x02" + WHOLE[5:], "version 2")]
)
def test_other_files_are_refused_by_name(data, cause):
    with pytest.raises(SightlineError, match=cause):
        read(data)
