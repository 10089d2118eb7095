import re
import subprocess
import sys

import bpy
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

import sightline
from blender_tests.program import BLENDER, MISSING, Program
from sightline.scene import lifetime

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def scene():
    """An empty file, rendering at 640 × 360."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    lifetime.register()
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = 640, 360
    return scene


@pytest.fixture
def extension(scene):
    """The same, with the whole extension enabled."""
    sightline.register()
    yield scene
    sightline.unregister()


@pytest.fixture
def photo(tmp_path):
    """Makes a plain photo of any size."""

    def make(size=(1920, 1080), name="photo.png", **options):
        Image.new("RGB", size, (90, 120, 150)).save(tmp_path / name, **options)
        return tmp_path / name

    return make


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that the demo leaves."""
    folder = tmp_path_factory.mktemp("demo")
    done = subprocess.run(
        [sys.executable, "-m", "sightline", "demo", "--out", folder], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    no_clicks_mm, corners_mm = re.search(r"Picked point +(\S+) mm +(\S+) mm", done.stdout).groups()
    assert float(no_clicks_mm) < 10 and float(corners_mm) < 10
    return folder


def pytest_unconfigure():
    lifetime.unregister()


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    if not BLENDER:
        pytest.skip(MISSING)
    return Program(tmp_path_factory.mktemp("program"))
