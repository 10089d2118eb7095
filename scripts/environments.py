"""Virtual environments with a real `bpy` wheel, made on first use under .venvs."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEFAULT = "4.5"
# Each Blender's wheel, and the one Python that it is built for.
BLENDERS = {
    "4.2": ("bpy==4.2.*", "3.11"),
    "4.5": ("bpy==4.5.*", "3.11"),
    "5.2": ("bpy==5.2.*", "3.13"),
    "newest": ("bpy>=5.3", "3.13"),
}
_PROBE = "import sys; print('%d.%d' % sys.version_info[:2], sys.maxsize > 2**32, sys.executable)"


def find_python(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    candidates = [[sys.executable], [f"python{version}"], ["py", f"-{version}"], ["python3"], ["python"]]
    candidates += [[str(path)] for path in sorted(pyenv.glob(f"{version}.*/bin/python"), reverse=True)]
    for command in candidates:
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "-c", _PROBE], capture_output=True, text=True).stdout.strip()
            if answer.startswith(f"{version} True "):
                return answer.split(" ", 2)[2]
    return None


def usable_blender() -> str:
    """The default, or Blender 5 on a machine that has only its Python."""
    for blender in (DEFAULT, "5.2"):
        if find_python(BLENDERS[blender][1]):
            return blender
    sys.exit(
        "Blender's bpy wheels need 64-bit Python 3.11 (Blender 4) or 3.13 (Blender 5), and neither was found. "
        f"This is Python {sys.version.split()[0]}. Install one of them, and run this again."
    )


def environment(blender: str | None = None, extras: str = "") -> str:
    """The environment's Python. It is set up again whenever pyproject.toml changes."""
    blender = blender or usable_blender()
    requirement, version = BLENDERS[blender]
    folder = ROOT / ".venvs" / blender
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / f"ready-{extras}-{hashlib.sha1((ROOT / 'pyproject.toml').read_bytes()).hexdigest()[:10]}"
    if stamp.exists() and python.exists():
        return str(python)
    base = find_python(version)
    if base is None:
        sys.exit(
            f"Blender {blender} needs 64-bit Python {version}, which was not found. Install it, and run this again."
        )
    print(f"Setting up Blender {blender} in {folder} (about 1 GB the first time)...", flush=True)
    if not python.exists() and subprocess.call([base, "-m", "venv", str(folder)]):
        shutil.rmtree(folder, ignore_errors=True)
        sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
    project = f"{ROOT}[{extras}]" if extras else str(ROOT)
    if subprocess.call(
        [str(python), "-m", "pip", "install", "-q", "--disable-pip-version-check", requirement, "-e", project]
    ):
        sys.exit(f"pip could not install {requirement}: see its message above.")
    stamp.touch()
    return str(python)


def run(*command: object, **options) -> int:
    return subprocess.call([str(part) for part in command], **options)
