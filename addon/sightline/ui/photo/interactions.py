"""Clicking and dragging on the photo, under a magnifier."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...scene import settings
from ...scene.photos.dragging import Handle
from .. import drawing
from ..interaction import FINISHED, Interaction, is_click, is_release
from ..viewport import Pointer, side_widths
from .frame import frame_in

_PRECISION = 0.1
_LOUPE_PIXELS, _LOUPE_ZOOM = 150, 4
_PRECISION_HINT = ("EVENT_SHIFT", "Precision")


class _Aim:
    """A spot on the photo that follows the mouse, slowly while Shift is held."""

    def __init__(self, obj: Any) -> None:
        self._camera = obj
        self._pointer: Pointer | None = None
        self.offset: Array = np.zeros(2)  # from the mouse, in the view's pixels

    def follow(self, pointer: Pointer | None, is_precise: bool) -> Array | None:
        frame = frame_in(pointer.region) if pointer else None
        if pointer is None or frame is None:
            self._pointer = None
            return None
        if is_precise and self._pointer is not None:
            self.offset = self.offset - (1 - _PRECISION) * (pointer.pixel - self._pointer.pixel)
        self._pointer = pointer
        return frame.to_photo(pointer.pixel + self.offset)

    def draw(self, context: Any) -> None:
        frame, photo, scale = frame_in(context.region), settings.photo(self._camera), drawing.ui_scale()
        if frame is None or self._pointer is None or self._pointer.region != context.region:
            return
        spot, size = self._pointer.pixel + self.offset, _LOUPE_PIXELS * scale
        _draw_cross(spot, 10 * scale)
        if photo.backdrop is None or not photo.backdrop.has_data:
            return
        room = context.region.width - side_widths(context, context.area)[1]
        away = np.array([1 if spot[0] + 1.3 * size < room else -1, -1 if spot[1] > 1.7 * size else 1])
        middle, zoom = spot + away * 0.75 * size, max(_LOUPE_ZOOM * frame.scale, 2 * scale)
        center = frame.to_backdrop(spot)
        low, high = (np.clip(center + side * size / 2 / zoom, 0, photo.size) for side in (-1, 1))
        drawing.fill_box(middle - size / 2, middle + size / 2, (0, 0, 0, 1))
        drawing.picture(
            photo.backdrop,
            middle + (low - center) * zoom,
            middle + (high - center) * zoom,
            low / photo.size,
            high / photo.size,
        )
        drawing.outlined(
            drawing.path(drawing.rectangle(middle - size / 2, middle + size / 2), closed=True), drawing.WHITE, 1
        )
        _draw_cross(middle, size / 5)


def _draw_cross(center: Array, reach: float) -> None:
    arms = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    drawing.outlined(center + arms[:, None] * np.array([[0.25 * reach], [reach]]), drawing.WHITE, 1)


class Marking(Interaction):
    """Gathers one pixel for each prompt. If they are refused, the last can be clicked again."""

    hints = (("MOUSE_LMB", "Place"), _PRECISION_HINT, ("BACK", "Backspace: Undo Click"), ("MOUSE_MMB", "Pan and Zoom"))

    def __init__(self, obj: Any, prompts: Sequence[str], color: drawing.Color, done: Callable[[Array], None]) -> None:
        self._aim, self._prompts, self._color, self._done = _Aim(obj), prompts, color, done
        self._pixels: list[Array] = []
        self._pixel: Array | None = None
        self._refusal, self.header = "", prompts[0]

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if not event.shift:
            self._aim.offset = np.zeros(2)
        self._pixel = self._aim.follow(pointer, event.shift)
        if event.type == "BACK_SPACE" and event.value == "PRESS":
            del self._pixels[-1:]
        elif is_click(event) and self._pixel is not None:
            self._pixels.append(self._pixel)
            self._refusal = ""
        if len(self._pixels) == len(self._prompts):
            try:
                self._done(np.array(self._pixels))
                return FINISHED
            except SightlineError as error:
                self._refusal = str(error)
                self._pixels.pop()
        is_lost = pointer is not None and pointer.region.data.view_perspective != "CAMERA"
        self.header = (
            "Look through the camera again (Numpad 0)" if is_lost else self._refusal or self._prompts[len(self._pixels)]
        )
        return None

    def draw_on_top(self, context: Any) -> None:
        frame = frame_in(context.region)
        if frame is not None and self._pixels:
            places = frame.to_view(np.array(self._pixels + ([] if self._pixel is None else [self._pixel])))
            drawing.outlined(drawing.path(places), self._color)
            for place in places[: len(self._pixels)]:
                drawing.handle(place, self._color)
        self._aim.draw(context)


class Dragging(Interaction):
    hints = (_PRECISION_HINT,)
    cursor = "NONE"

    def __init__(self, obj: Any, handle: Handle, pointer: Pointer, place: Array) -> None:
        self._camera, self._handle, self._pointer, self._aim = obj, handle, pointer, _Aim(obj)
        self._aim.offset = place - pointer.pixel
        self._pixel = self._aim.follow(pointer, is_precise=False)
        self._has_moved = False

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if event.type == "MOUSEMOVE":
            pixel = self._aim.follow(self._pointer.moved_to(event.mouse_x, event.mouse_y), event.shift)
            if pixel is not None:
                self._pixel, self._has_moved, photo = pixel, True, settings.photo(self._camera)
                self._handle.drag(pixel)
                fit = photo.problem or f"Focal length {photo.solved_lens[0]:.0f} px    Error {photo.rms:.2f} px"
                self.header = f"X {pixel[0]:.2f}   Y {pixel[1]:.2f}      {fit}"
        if not is_release(event):
            return None
        if self._has_moved and self._pixel is not None:
            self._handle.drop(self._pixel)
        return FINISHED

    def cancel(self) -> None:
        self._handle.restore()

    def draw_on_top(self, context: Any) -> None:
        self._aim.draw(context)
