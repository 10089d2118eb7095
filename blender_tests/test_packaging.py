import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.specifiers import SpecifierSet

from blender_tests.truth.data import ROOT
from sightline.scene import settings


def test_importing_the_package_does_not_import_bpy():
    subprocess.run(
        [sys.executable, "-c", "import sys, sightline, sightline.cli; assert 'bpy' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    "use",
    ["from sightline import api; api.add_marker((0, 0, 0))", "import sightline.cli.commands; sightline.register()"],
)
def test_a_script_on_the_wheel_exits_cleanly(use):
    """It hangs if anything that outlives the modules leads to bpy, as typing's overloads and cached generics can."""
    subprocess.run([sys.executable, "-c", f"import bpy, sightline; {use}"], check=True, timeout=120)


def test_no_module_of_properties_holds_bpy():
    """Their callbacks outlive Python, and then the 4.2 wheel crashes at exit. Newer wheels would not show it."""
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{settings.__name__}.")]
    assert modules and [module.__name__ for module in modules if "bpy" in vars(module)] == []


def test_the_manifest_and_the_package_agree():
    manifest = tomllib.loads((ROOT / "addon" / "sightline" / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert manifest["version"] == project["version"] and manifest["license"] == [f"SPDX:{project['license']}"]
    assert all(
        "==".join(wheel.split("/")[-1].split("-")[:2]) in project["dependencies"] for wheel in manifest["wheels"]
    )


def test_only_the_pythons_that_bpy_is_built_for_are_admitted():
    admitted = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    assert list(admitted.filter(f"3.{minor}.2" for minor in range(8, 20))) == ["3.11.2", "3.13.2"]


def test_a_wheel_holds_every_module_the_command_and_type_information(tmp_path):
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "addon", tmp_path / "addon")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, tmp_path], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        assert b"sightline.cli:main" in wheel.read(next(name for name in names if name.endswith("entry_points.txt")))
    modules = {path.relative_to(ROOT / "addon").as_posix() for path in (ROOT / "addon" / "sightline").rglob("*.py")}
    assert modules | {"sightline/py.typed", "sightline/blender_manifest.toml"} <= names


@pytest.mark.program
def test_the_zip_holds_its_license_and_those_of_its_wheels(program):
    with zipfile.ZipFile(program.zip) as built:
        wheels = [name.split("/")[1].split("-")[0] for name in built.namelist() if name.endswith(".whl")]
        assert len(wheels) == 3 and b"GNU GENERAL PUBLIC LICENSE" in built.read("LICENSE")
        assert all(b"Copyright" in built.read(f"licenses/{wheel}.txt") for wheel in wheels)


@pytest.mark.program
def test_the_installed_zip_in_the_background(program):
    assert program.run("-c", "extension", "validate", program.zip).returncode == 0
    script = ("--background", "--python", ROOT / "blender_tests" / "installed.py")
    done = program.run(*script)
    assert done.returncode == 0 and "works" in done.stdout, done.stdout + done.stderr
    assert program.run("--factory-startup", *script).returncode == 1


@pytest.mark.program
def test_the_installed_zip_gives_the_command(program, photo, tmp_path):
    corners = ("--corners", "500,900", "1500,800", "1200,400", "600,430")
    done = program.run("-c", "sightline", "solve", photo(), *corners, "--save", tmp_path / "solved.blend")
    assert done.returncode == 0 and "Focal length" in done.stdout, done.stdout + done.stderr
    done = program.run("-c", "sightline", "pick", tmp_path / "solved.blend", "--pixel", "1500,800")
    assert "1.0000, 0.0000, 0.0000" in done.stdout and "Traceback" not in done.stderr, done.stdout + done.stderr
    assert program.run("-c", "sightline", "pick", tmp_path / "missing.blend", "--pixel", "1,1").returncode == 2
