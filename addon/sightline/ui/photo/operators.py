"""Operators that mark a photo, measure in it and put things into it."""

from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from ... import api
from ...core.calibration.marks import CORNERS
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...scene import settings
from ...scene.photos.board import is_solved
from ...scene.photos.choosing import active_photo
from ...scene.photos.dragging import Handle
from ...scene.photos.marks import CLICKS, add_mark, marks_of, remove_mark
from ...scene.photos.measuring import keep_measurement
from ...scene.photos.solving import solve_again, solve_if_possible
from ...scene.settings.changes import silently
from ...scene.settings.photo import MARK_KINDS
from ..handles import nearest_handle
from ..interaction import Interaction, Interactive, invoke_next
from ..operating import Operation, needs_object_mode, object_named
from ..viewport import pointer_at
from .frame import frame_in, look_through
from .interactions import Dragging, Marking
from .overlay import MEASURE_COLOR, grip_places, grips, mark_color, measurement_text


class OnPhoto(Operation):
    """Acts on the scene's camera."""

    needs_solve = False

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        obj = active_photo()
        if obj is None:
            return "The scene's camera has no photo: use Solve Camera from Photo"
        if obj.library is not None:
            return "The camera is linked from another file: make it local first"
        return "Mark the photo until it is solved" if cls.needs_solve and not is_solved(obj) else None

    @property
    def camera(self) -> Any:
        return active_photo()

    @property
    def photo(self) -> Any:
        return settings.photo(self.camera)


class SIGHTLINE_OT_use_photo(Operation):
    """Look through this photo's camera, and give the render the photo's size"""

    bl_idname = "sightline.use_photo"
    bl_label = "Look Through Photo"

    camera: StringProperty(name="Camera", options={"SKIP_SAVE", "HIDDEN"})

    def run(self, context: Any) -> None:
        api.use_photo(object_named(self.camera, "camera") or context.scene.camera)
        look_through(context)


class SIGHTLINE_OT_add_mark(OnPhoto, Interactive):
    """Click on the photo to mark what is known in it"""

    bl_idname = "sightline.add_mark"
    bl_label = "Mark Photo"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Kind", items=MARK_KINDS)
    pixels: FloatVectorProperty(name="Pixels", description="x and y of each click", size=8, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(item[2] for item in MARK_KINDS if item[0] == properties.kind)

    def begin(self, context: Any, event: Any) -> Interaction:
        prompts = {
            "CORNER": [f"Click corner {name}, going around a rectangle on the ground" for name in CORNERS],
            "POINT": ["Click a spot, and then type its location in the sidebar"],
            "LENGTH": ["Click one end on the ground", "Click the other end, and then type the length in the sidebar"],
        }.get(self.kind, [f"Click {end} of an edge along {self.kind}" for end in ("one end", "the other end")])

        def done(pixels: Array) -> None:
            self._add(pixels)
            if self.kind == "CORNER" and not (self.photo.width or self.photo.length):
                invoke_next(context, "set_board_size")

        look_through(context, refit=False)
        return Marking(self.camera, prompts, mark_color(self.kind), done)

    def run(self, context: Any) -> None:
        self._add(
            inputs.numbers(self.pixels[:], (8,), "The pixels", "eight numbers").reshape(4, 2)[: CLICKS[self.kind]]
        )

    def _add(self, pixels: Array) -> None:
        add_mark(self.camera, self.kind, pixels)
        solve_if_possible(self.camera)


class SIGHTLINE_OT_set_board_size(OnPhoto):
    """Give the board's true size"""

    bl_idname = "sightline.set_board_size"
    bl_label = "Set Board Size"

    width: FloatProperty(
        name="Width AB", description="From corner A to corner B, or 0 if unknown", min=0, unit="LENGTH", precision=4
    )
    length: FloatProperty(
        name="Length BC", description="From corner B to corner C, or 0 if unknown", min=0, unit="LENGTH", precision=4
    )
    snap: BoolProperty(name="Snap to Edges", description="Trace the board's sides in the photo")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or (
            None if marks_of(context.scene.camera, "CORNER") else "Mark the board's corners first"
        )

    def invoke(self, context: Any, event: Any) -> Any:
        self.width, self.length, self.snap = self.photo.width, self.photo.length, self.photo.use_snap
        return context.window_manager.invoke_props_dialog(self, confirm_text="Solve")

    def run(self, context: Any) -> None:
        sides = [inputs.not_negative(side, "The board's size") for side in (self.width, self.length)]
        with silently():
            (self.photo.width, self.photo.length), self.photo.use_snap = sides, self.snap
        solve_if_possible(self.camera)
        self.warn(tuple((self.photo.problem or self.photo.warnings).splitlines()))


class SIGHTLINE_OT_remove_mark(OnPhoto):
    """Delete the chosen mark. A board's corners go together"""

    bl_idname = "sightline.remove_mark"
    bl_label = "Delete Mark"

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or (None if settings.photo(active_photo()).marks else "The photo has no marks")

    def run(self, context: Any) -> None:
        remove_mark(self.camera, self.photo.active_mark)
        solve_if_possible(self.camera)


class SIGHTLINE_OT_drag_mark(OnPhoto, Interactive):
    """Drag to move this handle. Hold Shift for precision"""

    bl_idname = "sightline.drag_mark"
    bl_label = "Move Mark"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(name="Handle", min=0, options={"SKIP_SAVE"})
    pixel: FloatVectorProperty(name="Pixel", size=2, options={"SKIP_SAVE"})

    def _handle(self, index: int | None) -> Handle:
        if index is None or index >= len(grips(self.camera)):
            raise SightlineError("There is no such handle: start the drag on one of the photo's marks")
        group, item, end = grips(self.camera)[index]
        setattr(self.photo, "active_mark" if group == "marks" else "active_measurement", item)
        return Handle(self.camera, group, item, end)

    def begin(self, context: Any, event: Any) -> Interaction:
        pointer = pointer_at(context.window, event.mouse_x, event.mouse_y)
        frame = frame_in(pointer.region) if pointer else None
        if pointer is None or frame is None:
            raise SightlineError("Look through the photo's camera to drag its marks")
        places = grip_places(self.camera, frame)
        index = nearest_handle(places, pointer.pixel)
        return Dragging(self.camera, self._handle(index), pointer, places[index])

    def run(self, context: Any) -> None:
        pixel = inputs.pixel(self.pixel[:])
        self._handle(self.index).drop(pixel)


class SIGHTLINE_OT_solve_again(OnPhoto):
    """Solve the camera from its marks, for example after it was moved by accident"""

    bl_idname = "sightline.solve_again"
    bl_label = "Solve Again"

    def run(self, context: Any) -> None:
        self.warn(solve_again(self.camera).warnings)


class SIGHTLINE_OT_measure(OnPhoto, Interactive):
    """Click two points on the photo to measure between them"""

    bl_idname = "sightline.measure"
    bl_label = "Measure in Photo"
    bl_options = {"UNDO"}
    needs_solve = True

    vertical: BoolProperty(name="Height", options={"SKIP_SAVE"})
    a: FloatVectorProperty(name="Start", size=2, options={"SKIP_SAVE"})
    b: FloatVectorProperty(name="End", size=2, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Click a foot on the ground, and its top" if properties.vertical else "Click two points on the ground"

    def begin(self, context: Any, event: Any) -> Interaction:
        look_through(context, refit=False)
        prompts = (
            ("Click the foot, on the ground", "Click the top")
            if self.vertical
            else ("Click one end, on the ground", "Click the other end")
        )
        return Marking(self.camera, prompts, MEASURE_COLOR, self._keep)

    def run(self, context: Any) -> None:
        self._keep(np.array([inputs.pixel(self.a[:], "The start"), inputs.pixel(self.b[:], "The end")]))

    def _keep(self, ends: Array) -> None:
        self.report({"INFO"}, measurement_text(keep_measurement(self.camera, ends, self.vertical)))


class SIGHTLINE_OT_remove_measurement(OnPhoto):
    """Delete the chosen measurement"""

    bl_idname = "sightline.remove_measurement"
    bl_label = "Delete Measurement"

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or (
            None if settings.photo(active_photo()).measurements else "Measure something first"
        )

    def run(self, context: Any) -> None:
        kept = self.photo.measurements
        kept.remove(min(self.photo.active_measurement, len(kept) - 1))
        self.photo.active_measurement = max(min(self.photo.active_measurement, len(kept) - 1), 0)


class SIGHTLINE_OT_set_up_composite(OnPhoto):
    """Make renders show objects standing in the photo, with their shadows. Switches to Cycles and the Standard view"""

    bl_idname = "sightline.set_up_composite"
    bl_label = "Set Up Composite"
    needs_solve = True

    board_only: BoolProperty(name="Board Only", description="Catch shadows only on the board, as for a table top")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or needs_object_mode(context)

    def run(self, context: Any) -> None:
        api.set_up_composite(self.camera, board_only=self.board_only)
        self.report({"INFO"}, "Ready: render with F12")


class SIGHTLINE_OT_project_photo(OnPhoto):
    """Texture the selected meshes with the photo or, with none selected, add the board"""

    bl_idname = "sightline.project_photo"
    bl_label = "Project Photo"
    needs_solve = True

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or needs_object_mode(context)

    def run(self, context: Any) -> None:
        meshes = [obj for obj in context.selected_objects if obj.type == "MESH" and settings.role(obj) == "NONE"]
        names = ", ".join(obj.name for obj in api.project_photo(self.camera, meshes))
        self.report({"INFO"}, f"Projected onto {names}: see it in Material Preview")


CLASSES = (
    SIGHTLINE_OT_use_photo,
    SIGHTLINE_OT_add_mark,
    SIGHTLINE_OT_set_board_size,
    SIGHTLINE_OT_remove_mark,
    SIGHTLINE_OT_drag_mark,
    SIGHTLINE_OT_solve_again,
    SIGHTLINE_OT_measure,
    SIGHTLINE_OT_remove_measurement,
    SIGHTLINE_OT_set_up_composite,
    SIGHTLINE_OT_project_photo,
)
