"""Files that earlier releases saved must open whole."""

import json
import re
from pathlib import Path

import bpy
import numpy as np
import pytest

from blender_tests.stored.values import groups, properties, stored_values
from blender_tests.truth.views import table_view
from sightline import api
from sightline.scene.sight.heat_map import read_heat_map

FILES = sorted(Path(__file__).parent.glob("*.blend"))
VIEW = table_view(size=(160, 120))


def expected(path):
    return json.loads(path.with_suffix(".json").read_text())


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def opened(request, extension):
    bpy.ops.wm.open_mainfile(filepath=str(request.param), use_scripts=False)
    return request.param


def test_every_value_is_as_it_was_saved(opened):
    found = stored_values()
    assert {key: found.get(key) for key in expected(opened)} == expected(opened)


def test_it_all_still_works(opened):
    camera = bpy.context.scene.camera
    assert api.measure(camera, *VIEW.corners[1:3]).value == pytest.approx(1.525, abs=0.02)
    pin = next(one for one in api.visible(camera).visible if one.name == "Pin")
    assert pin.box[3] - pin.box[1] == pytest.approx(20, abs=2)
    assert read_heat_map().area == 16 and bpy.ops.sightline.check_visibility() == {"FINISHED"}
    bpy.ops.sightline.solve_again()
    assert np.abs(np.array(camera.location) - VIEW.eye).max() < 0.15


def test_no_stored_setting_is_missing_from_the_files(extension):
    def kind(path):
        return re.sub(r"\[\d+\]", "", path if path.startswith("scene") else path.partition(".")[2])

    saved = {kind(key) for path in FILES for key in expected(path)}
    bpy.ops.wm.open_mainfile(filepath=str(FILES[-1]))
    settings = {
        kind(f"{path}.{name}")
        for path, group in groups()
        for name in properties(group)
        if name != "name"
        and not isinstance(getattr(group, name), bpy.types.PropertyGroup | bpy.types.bpy_prop_collection)
    }
    assert len(settings) > 80 and not settings - saved
