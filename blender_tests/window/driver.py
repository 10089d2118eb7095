"""Runs inside the Blender program, and plays one scenario with a simulated mouse and keyboard."""

import importlib
import os
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
scenario, shots, edges = sys.argv[sys.argv.index("--") + 1 :]


def play():
    from blender_tests.window.hands import Hands

    module, _, name = scenario.partition(":")
    hands = Hands(Path(shots))
    yield from hands.settle()
    yield from getattr(importlib.import_module(f"blender_tests.window.{module}"), name or "steps")(hands)


script = play()


def advance():
    """Each `yield` hands control back to Blender, which handles the events and redraws."""
    try:
        return next(script) or 0.02
    except StopIteration:
        print("SCENARIO DONE", flush=True)
        os._exit(0)
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)  # an error inside a timer would otherwise leave Blender running


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
if edges == "rough":  # without a GPU, anti-aliasing is much of a redraw
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.context.preferences.system.use_overlay_smooth_wire = False
bpy.app.timers.register(advance, first_interval=0.5, persistent=True)
