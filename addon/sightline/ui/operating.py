"""What every operator shares: errors become reports, and a gray button says why."""

from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import bpy
from bpy.types import Context, Object

from ..core.jobs.errors import SightlineError
from ..scene.settings.properties import Declares

Outcome: TypeAlias = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
FINISHED: Outcome = {"FINISHED"}
CANCELLED: Outcome = {"CANCELLED"}
RUNNING_MODAL: Outcome = {"RUNNING_MODAL"}
PASS_THROUGH: Outcome = {"PASS_THROUGH"}


class Operation(Declares, bpy.types.Operator):
    """Subclasses give `run`, and `unmet` if they need something first."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        """What to do before this can run."""
        return None

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = cls.unmet(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        return self.guarded(lambda: self.run(context))

    def guarded(self, action: Callable[[], Outcome | None]) -> Outcome:
        """Runs `action`, and turns its refusal into a report. An action that gives no outcome has finished."""
        try:
            return action() or FINISHED
        except SightlineError as error:
            self.report({"ERROR"}, str(error))
            return CANCELLED
        finally:
            redraw()

    def given(self, name: str) -> bool:
        """Whether this call set the property. A value that Blender remembers from the last call does not count."""
        return self.properties.is_property_set(name)

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)


def needs_object_mode(context: Context) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode"


def redraw() -> None:
    """Every 3D View, in every window."""
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    area.tag_redraw()


def object_named(name: str, purpose: str) -> Object | None:
    """None for an empty name. Operators cannot hold objects, only their names."""
    if not name:
        return None
    if name not in bpy.data.objects:
        raise SightlineError(f'There is no object called "{name}" to be the {purpose}')
    return bpy.data.objects[name]
