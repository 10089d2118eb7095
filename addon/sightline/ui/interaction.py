"""Modal operators. The mouse work is done by a plain object, which outlives neither its file nor the add-on."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import bpy

from ..core.jobs.errors import SightlineError
from ..core.jobs.work import Work, advance, finish
from ..scene.handlers import Handlers
from .operating import Operation, redraw
from .viewport import Pointer, main_view, pointer_at

_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF", "NUMPAD", "HOME")
_SLICE_SECONDS = 0.05
FINISHED, CANCELLED = {"FINISHED"}, {"CANCELLED"}

_running: list["Interaction"] = []
_waiting: list[Callable[[], None]] = []


class Interaction:
    hints: tuple[tuple[str, str], ...] = ()  # an icon and its meaning, for the status bar
    cursor = "CROSSHAIR"
    tick_seconds: float | None = None
    header = ""
    then: tuple[str, dict[str, Any]] | None = None  # an operator to hand the mouse to, and its properties

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        """FINISHED or CANCELLED to end."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Put everything back."""

    def draw_in_scene(self, context: Any) -> None:
        pass

    def draw_on_top(self, context: Any) -> None:
        pass

    def attach(self, context: Any) -> None:
        self._window, self._workspace, self._area = context.window, context.workspace, context.area
        self._timer = self.tick_seconds and context.window_manager.event_timer_add(
            self.tick_seconds, window=context.window
        )
        hints = (*self.hints, ("EVENT_ESC", "  Cancel"))

        def draw_hints(header: Any, _context: Any) -> None:
            for icon, text in hints:
                header.layout.label(text=text, icon=icon)

        self._workspace.status_text_set(draw_hints)
        self._window.cursor_modal_set(self.cursor)
        _running.append(self)
        self.show_header()

    def show_header(self) -> None:
        if self._area in self._window.screen.areas[:]:
            self._area.header_text_set(self.header or None)

    def detach(self) -> None:
        _running.remove(self)
        self.header = ""
        self.show_header()
        if self._timer:
            bpy.data.window_managers[0].event_timer_remove(self._timer)
        self._workspace.status_text_set(None)
        self._window.cursor_modal_restore()
        redraw()


def running() -> list[Interaction]:
    return _running


def is_click(event: Any) -> bool:
    return bool(event.type == "LEFTMOUSE" and event.value == "PRESS")


def is_release(event: Any) -> bool:
    return bool(event.type == "LEFTMOUSE" and event.value == "RELEASE")


class Interactive(Operation):
    """Subclasses give `begin`. Navigation keeps working, and Esc or a right click cancels."""

    _interaction: Interaction

    def begin(self, context: Any, event: Any) -> Interaction:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> Any:
        return self.start(context, event)

    def start(self, context: Any, event: Any) -> Any:
        def attach() -> Any:
            if main_view(context) is None:
                raise SightlineError("This needs a 3D View: open one")
            self._interaction = self.begin(context, event)
            self._interaction.attach(context)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}

        return self.guarded(attach)

    def modal(self, context: Any, event: Any) -> Any:
        interaction = self._interaction
        if interaction not in _running:
            return CANCELLED
        is_mouse_chord = event.alt and event.type in ("LEFTMOUSE", "RIGHTMOUSE") and event.value == "PRESS"
        if is_mouse_chord or (event.type.startswith(_NAVIGATION) and event.type != "NUMPAD_ENTER"):
            return {"PASS_THROUGH"}
        outcome = CANCELLED
        try:
            if not (event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"):
                pointer = pointer_at(context.window, event.mouse_x, event.mouse_y)
                outcome = self.guarded(lambda: interaction.handle(context, event, pointer) or {"RUNNING_MODAL"})
                interaction.show_header()
        finally:
            if outcome == CANCELLED:
                _abort(interaction)
            elif outcome == FINISHED:
                interaction.detach()
        if interaction.then is not None:
            _invoke(*interaction.then)
        return outcome

    def cancel(self, context: Any) -> None:
        if self._interaction in _running:
            _abort(self._interaction)


class _Progress(Interaction):
    cursor = "WAIT"
    tick_seconds = 0.01

    def __init__(self, title: str, work: Work[None]) -> None:
        self._title, self._work = title, work

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if event.type != "TIMER":
            return None
        progress, is_done = advance(self._work, time.perf_counter() + _SLICE_SECONDS)
        self.header = f"{self._title}: {progress:.0%}    Esc to cancel"
        return FINISHED if is_done else None

    def cancel(self) -> None:
        self._work.close()


class Lengthy(Interactive):
    """Subclasses give `work`. Started by the user, it runs in slices with progress; from a script, at once."""

    def work(self, context: Any) -> Work[None]:
        raise NotImplementedError

    def begin(self, context: Any, event: Any) -> Interaction:
        return _Progress(self.bl_label, self.work(context))

    def run(self, context: Any) -> Any:
        is_by_user = self.options.is_invoke and not self.options.is_repeat
        return self.start(context, None) if is_by_user and main_view(context) else finish(self.work(context))

    def invoke(self, context: Any, event: Any) -> Any:
        return self.execute(context)


def invoke_next(context: Any, name: str, **properties: Any) -> None:
    """Start another operator in the 3D View once this one has ended, so that each has its own undo step."""
    window, view = context.window, main_view(context)
    if view is None:
        return

    def invoke() -> None:
        _waiting.remove(invoke)
        with context.temp_override(window=window, area=view.area, region=view.region):
            _invoke(name, properties)

    _waiting.append(invoke)
    bpy.app.timers.register(invoke)


def _invoke(name: str, properties: dict[str, Any]) -> None:
    operators: Any = bpy.ops
    with contextlib.suppress(RuntimeError):  # Blender has shown the operator's refusal, and raises it too
        getattr(operators.sightline, name)("INVOKE_DEFAULT", True, **properties)


def _abort(interaction: Interaction) -> None:
    with contextlib.suppress(ReferenceError):  # what it held has been deleted, so there is nothing to put back
        interaction.cancel()
    interaction.detach()


def _abort_all(*_: Any) -> None:
    for interaction in _running[:]:
        _abort(interaction)
    while _waiting:
        bpy.app.timers.unregister(_waiting.pop())


_handlers = Handlers(load_pre=_abort_all, undo_pre=_abort_all, redo_pre=_abort_all)
register = _handlers.install


def unregister() -> None:
    _abort_all()
    _handlers.remove()
