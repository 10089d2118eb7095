"""Modal operators. The mouse work is done by a plain object, which outlives neither its file nor the add-on."""

import contextlib
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import bpy
from bpy.types import Context, Event, Header, Timer

from ..core.jobs.work import Work, advance, finish
from ..scene.handlers import Handlers
from .context import layout_of, window_manager, window_of, workspace_of
from .operating import CANCELLED, FINISHED, PASS_THROUGH, RUNNING_MODAL, Operation, Outcome, redraw
from .viewport import Pointer, main_view, pointer_at

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems, WindowCursorItems

__all__ = [
    "CANCELLED",
    "FINISHED",
    "Hint",
    "Interaction",
    "Interactive",
    "Lengthy",
    "OperatorCall",
    "Outcome",
    "invoke_next",
    "is_click",
    "is_release",
    "running",
]

Hint: TypeAlias = "tuple[IconItems, str]"  # an icon and its meaning, for the status bar

# The beginnings of the names of the events that move the view.
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF", "NUMPAD", "HOME")
# A slice is as long as the redraw before it, within these. Longer ones answer Esc later.
_SLICE_SECONDS = (0.05, 0.25)

_running: list["Interaction"] = []
_waiting: list[Callable[[], None]] = []  # the timers of `invoke_next` that have yet to fire


class OperatorCall(NamedTuple):
    name: str  # without "sightline."
    properties: Mapping[str, object]

    def invoke(self) -> None:
        operator = getattr(bpy.ops.sightline, self.name)  # type: ignore[attr-defined]
        with_undo = True  # Blender takes this by position only
        with contextlib.suppress(RuntimeError):  # Blender has shown the operator's refusal, and raises it too
            operator("INVOKE_DEFAULT", with_undo, **self.properties)


class Interaction:
    """One spell of mouse work. Subclasses give `handle`, and `cancel` if they change anything before they finish."""

    hints: tuple[Hint, ...] = ()
    cursor: "WindowCursorItems" = "CROSSHAIR"
    tick_seconds: float | None = None  # between TIMER events, if it wants any
    header = ""
    successor: OperatorCall | None = None  # takes the mouse over when this ends

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        """FINISHED or CANCELLED to end. `pointer` is None while the mouse is outside every 3D View."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Put everything back."""

    def draw_in_scene(self, context: Context) -> None:
        pass

    def draw_on_top(self, context: Context) -> None:
        pass

    def attach(self, context: Context) -> None:
        """Takes over the cursor, the header and the status bar."""
        self._window = window_of(context)
        self._workspace = workspace_of(context)
        self._area = context.area
        self._timer: Timer | None = None
        if self.tick_seconds:
            self._timer = window_manager().event_timer_add(self.tick_seconds, window=self._window)

        def draw_hints(status_bar: Header, _context: Context) -> None:
            layout = layout_of(status_bar)
            for icon, text in self.hints:
                layout.label(text=text, icon=icon)
            layout.label(text="  Cancel", icon="EVENT_ESC")

        self._workspace.status_text_set(draw_hints)
        self._window.cursor_modal_set(self.cursor)
        _running.append(self)
        self.show_header()

    def show_header(self) -> None:
        # The area may have been closed since.
        if self._area is not None and self._area in self._window.screen.areas[:]:
            self._area.header_text_set(self.header or None)

    def detach(self) -> None:
        _running.remove(self)
        self.header = ""
        self.show_header()
        if self._timer is not None:
            window_manager().event_timer_remove(self._timer)
        self._workspace.status_text_set(None)
        self._window.cursor_modal_restore()
        redraw()


def running() -> list[Interaction]:
    return _running


def is_click(event: Event) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "PRESS"


def is_release(event: Event) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "RELEASE"


def _is_cancel(event: Event) -> bool:
    return event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"


def _is_navigation(event: Event) -> bool:
    if event.type in ("LEFTMOUSE", "RIGHTMOUSE"):  # with Alt, they stand in for the middle button
        return event.alt and event.value == "PRESS"
    return event.type.startswith(_NAVIGATION) and event.type != "NUMPAD_ENTER"


class Interactive(Operation):
    """Subclasses give `begin`. Navigation keeps working, and Esc or a right click cancels."""

    _interaction: Interaction

    def begin(self, context: Context, event: Event) -> Interaction:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Outcome:
        if main_view(context) is None:
            self.report({"ERROR"}, "This needs a 3D View: open one")
            return CANCELLED
        return self.guarded(lambda: self._go_modal(context, self.begin(context, event)))

    def _go_modal(self, context: Context, interaction: Interaction) -> Outcome:
        self._interaction = interaction
        interaction.attach(context)
        window_manager().modal_handler_add(self)
        return RUNNING_MODAL

    def modal(self, context: Context, event: Event) -> Outcome:
        interaction = self._interaction
        if interaction not in _running:  # an undo or a new file has ended it
            return CANCELLED
        if _is_navigation(event):
            return PASS_THROUGH
        outcome = CANCELLED  # also if `handle` crashes
        try:
            if not _is_cancel(event):
                pointer = pointer_at(window_of(context), event.mouse_x, event.mouse_y)
                outcome = self.guarded(lambda: interaction.handle(context, event, pointer) or RUNNING_MODAL)
                interaction.show_header()
        finally:
            if "CANCELLED" in outcome:
                _abort(interaction)
            elif outcome == FINISHED:
                interaction.detach()
        if interaction.successor is not None:
            interaction.successor.invoke()
        return outcome

    def cancel(self, context: Context) -> None:
        """Blender also calls this for a file browser or a dialog that is closed, before there is any interaction."""
        if getattr(self, "_interaction", None) in _running:
            _abort(self._interaction)


class _Progress(Interaction):
    """Runs a slice of work on each tick."""

    cursor = "WAIT"
    tick_seconds = 0.01

    def __init__(self, title: str, work: Work[None]) -> None:
        self._title = title
        self._work = work
        self._paused_at = time.perf_counter()

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if event.type != "TIMER":
            return None
        now = time.perf_counter()
        shortest, longest = _SLICE_SECONDS
        progress, is_done = advance(self._work, now + min(max(now - self._paused_at, shortest), longest))
        self._paused_at = time.perf_counter()
        self.header = f"{self._title}: {progress:.0%}    Esc to cancel"
        return FINISHED if is_done else None

    def cancel(self) -> None:
        self._work.close()


class Lengthy(Interactive):
    """Subclasses give `work`. Started by the user, it runs in slices with progress; from a script, at once."""

    activity = ""  # what the progress is called, if not by the label

    def work(self, context: Context) -> Work[None]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        finish(self.work(context))

    def execute(self, context: Context) -> Outcome:
        # The slices start here and not in `invoke`, as a file browser may come between the two.
        is_by_user = self.options.is_invoke and not self.options.is_repeat
        if is_by_user and main_view(context) is not None:
            title = self.activity or self.bl_label
            return self.guarded(lambda: self._go_modal(context, _Progress(title, self.work(context))))
        return super().execute(context)

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.execute(context)


def invoke_next(context: Context, name: str, **properties: object) -> None:
    """Start another operator in the 3D View once this one has ended, so that each has its own undo step."""
    view = main_view(context)
    if view is None:
        return
    window = window_of(context)

    def invoke() -> None:
        _waiting.remove(invoke)
        with context.temp_override(window=window, area=view.area, region=view.region):
            OperatorCall(name, properties).invoke()

    _waiting.append(invoke)
    bpy.app.timers.register(invoke)


def _abort(interaction: Interaction) -> None:
    with contextlib.suppress(ReferenceError):  # what it held has been deleted, so there is nothing to put back
        interaction.cancel()
    interaction.detach()


def _abort_all(*_: object) -> None:
    for interaction in _running[:]:
        _abort(interaction)
    while _waiting:
        bpy.app.timers.unregister(_waiting.pop())


_handlers = Handlers(load_pre=_abort_all, undo_pre=_abort_all, redo_pre=_abort_all)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _abort_all()
    _handlers.remove()
