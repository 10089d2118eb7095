"""Builds the extension's zip into the folder given, with the builder inside the `bpy` wheel."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path) -> Path:
    builder = next(file.locate() for file in importlib.metadata.files("bpy") if file.name == "blender_ext.py")
    source = ROOT / "addon" / "sightline"
    manifest = (source / "blender_manifest.toml").read_text(encoding="utf-8")
    wheels = [f"{name}=={version}" for name, version in re.findall(r"wheels/(\w+)-([\d.]+)-", manifest)]
    with tempfile.TemporaryDirectory() as scratch:
        stage = shutil.copytree(source, Path(scratch) / "sightline", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "LICENSE", stage)
        _python(
            "-m",
            "pip",
            "download",
            "-q",
            "--disable-pip-version-check",
            "--no-deps",
            "--only-binary=:all:",
            "-d",
            stage / "wheels",
            *wheels,
        )
        _copy_licenses(stage)
        _python(builder, "build", "--source-dir", stage, "--output-dir", scratch)
        (built,) = Path(scratch).glob("*.zip")
        _python(builder, "validate", built)
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("sightline-*.zip"):
            old.unlink()
        return Path(shutil.move(built, folder / built.name))


def _copy_licenses(stage: Path) -> None:
    """Out of the wheels, so that they can be read without opening those."""
    (stage / "licenses").mkdir()
    for path in (stage / "wheels").glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            (name,) = [name for name in wheel.namelist() if ".dist-info/licenses/LICENSE" in name]
            (stage / "licenses" / f"{path.name.partition('-')[0]}.txt").write_bytes(wheel.read(name))


def _python(*arguments: object) -> None:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
