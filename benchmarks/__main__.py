import importlib
import os
import platform
import sys

import bpy

from sightline.cli.console import hushed

NAMES = (
    "solver",
    "error_bars",
    "first_release",
    "outliers",
    "snap",
    "chessboard",
    "matching",
    "boards",
    "together",
    "footage",
    "visibility",
    "labels",
    "scaling",
    "markers",
    "marker_sets",
    "coverage",
    "proposals",
)

chosen = sys.argv[1:] or NAMES
if unknown := set(chosen) - set(NAMES):
    sys.exit(f"There is no benchmark called {', '.join(unknown)}: choose from {', '.join(NAMES)}")
print(f"Blender {bpy.app.version_string}, Python {platform.python_version()}, {os.cpu_count()} cores")
for name in chosen:
    module = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{name}: {module.__doc__}", flush=True)
    with hushed():
        module.run()
