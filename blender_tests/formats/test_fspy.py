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
from sightline.formats.fspy_marks import marks_and_optics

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


@settings(max_examples=400)
@given(
    st.sampled_from(list(paths(project_state(VIEW)))),
    st.sampled_from([None, 0, -1, 1e300, float("nan"), "", "text", [], [1], {}, {"x": 1}, True]),
)
def test_any_damaged_value_is_refused_or_gives_a_usable_camera(path, value):
    state = holder = json.loads(json.dumps(project_state(VIEW)))
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    try:
        project = read(project_bytes(state, VIEW.size))
        marks_and_optics(project, VIEW.size)
    except SightlineError:
        return
    assert project.camera is None or np.isfinite(project.camera.view).all()


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\x89PNG" + bytes(40), "not an fSpy project"), (b"fspy\x02" + WHOLE[5:], "version 2")]
)
def test_other_files_are_refused_by_name(data, cause):
    with pytest.raises(SightlineError, match=cause):
        read(data)
