"""What every operator shares: errors become reports, and a gray button says why."""

from collections.abc import Callable
from typing import Any

import bpy

from ..core.jobs.errors import SightlineError
from ..scene.settings.properties import Declares


class Operation(Declares, bpy.types.Operator):
    """Subclasses give `run`, and `unmet` if they need something first. Contexts are typed loosely throughout
    the interface, because Blender's stubs mark every one of their members as optional."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        """What to do before this can run."""
        return None

    @classmethod
    def poll(cls, context: Any) -> bool:
        reason = cls.unmet(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        return self.guarded(lambda: self.run(context))

    def guarded(self, action: Callable[[], Any]) -> Any:
        try:
            return action() or {"FINISHED"}
        except SightlineError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            redraw()

    def given(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name))

    def warn(self, warnings: tuple[str, ...]) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)


def needs_object_mode(context: Any) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode"


def redraw() -> None:
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    area.tag_redraw()


def object_named(name: str, purpose: str) -> Any:
    """None for an empty name. Operators cannot hold objects, only their names."""
    if name and name not in bpy.data.objects:
        raise SightlineError(f'There is no object called "{name}" to be the {purpose}')
    return bpy.data.objects[name] if name else None
