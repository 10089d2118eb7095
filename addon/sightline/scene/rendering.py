"""Whether Blender is rendering, during which the frame and the render pipeline are not ours to use."""

import threading
from typing import Any

import bpy

from ..core.jobs.errors import SightlineError


def has_render_job() -> bool:
    """A render that the interface started runs beside it, and reads the scene from a thread of its own."""
    app: Any = bpy.app  # the stubs say that it tells nothing
    return bool(app.is_job_running("RENDER"))


def check_no_render_job(action: str) -> None:
    """Also refuses in the handlers of such a render, which are called in its thread."""
    if has_render_job() or threading.current_thread() is not threading.main_thread():
        raise _refusal(action)


def check_not_rendering(action: str) -> None:
    """Also refuses in the handlers of a render that a script or the command line started."""
    check_no_render_job(action)
    # Python's one sign of such a render is that Blender's own frame step is barred, though there is a screen.
    screen: Any = bpy.ops.screen  # the stubs give operators no poll
    for window in bpy.data.window_managers[0].windows[:1]:
        with bpy.context.temp_override(window=window):
            if screen.animation_cancel.poll() and not screen.frame_offset.poll():
                raise _refusal(action)


def _refusal(action: str) -> SightlineError:
    return SightlineError(f"Sightline cannot {action} while Blender renders: try again when the render has ended")
