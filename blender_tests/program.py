"""The real Blender program, with the built zip installed in a throwaway profile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .truth.data import ROOT

BLENDER = os.environ.get("BLENDER") or shutil.which("blender")
MISSING = "no Blender program: set BLENDER, or put blender on PATH"


class Program:
    def __init__(self, folder):
        self.folder = Path(folder)
        built = subprocess.run(
            [sys.executable, ROOT / "scripts" / "extension_zip.py", self.folder], capture_output=True, text=True
        )
        assert built.returncode == 0, built.stderr
        self.zip = Path(built.stdout.splitlines()[-1])
        done = self.run("-c", "extension", "install-file", "-r", "user_default", "--enable", self.zip)
        assert done.returncode == 0, done.stdout + done.stderr

    def run(self, *arguments):
        profile = {"BLENDER_USER_RESOURCES": str(self.folder / "profile")}
        (self.folder / "profile").mkdir(exist_ok=True)
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "BLENDER_SYSTEM"))
        }
        command = [BLENDER, *map(str, arguments)]
        return subprocess.run(command, env=inherited | profile, capture_output=True, text=True, timeout=400, cwd=ROOT)

    def drive(self, scenario, shots, edges="smooth"):
        """Runs the generator `steps` of a module in blender_tests/window, in a real window."""
        window = ("--enable-event-simulate", "--window-geometry", 0, 0, 1600, 1000)
        driver = ROOT / "blender_tests" / "window" / "driver.py"
        done = self.run(*window, "--python", driver, "--", scenario, shots, edges)
        output = done.stdout + done.stderr
        assert done.returncode == 0 and "SCENARIO DONE" in output and "Traceback" not in output, output[-6000:]
