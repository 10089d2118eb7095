"""X or Delete over a handle deletes its mark or measurement, and not what is selected in the scene."""

import bpy
from bpy.types import Context, Event, KeyMap, KeyMapItem

from ...api import marking, measuring, together
from ...core.jobs.errors import SightlineError
from ...scene.photos.dragging import HandleOn, handle_pixels, handles
from ..context import space_of, window_of
from ..handles import nearest_handle
from ..operating import PASS_THROUGH, Outcome
from ..viewport import pointer_at
from .frame import frame_in
from .on_photo import OnPhoto

# A mode's own keys go before the 3D View's, so each mode that deletes needs these.
_KEYMAPS = ("Object Mode", "Mesh", "Curve", "Curves", "Armature", "Metaball")
_added: list[tuple[KeyMap, KeyMapItem]] = []


class SIGHTLINE_OT_delete_handle(OnPhoto):
    """Delete the mark, the tie or the measurement under the mouse"""

    bl_idname = "sightline.delete_handle"
    bl_label = "Delete Mark"
    bl_options = {"UNDO", "INTERNAL"}
    changes_match = False  # a gray operator would pass the key on to the selection, so it is refused later

    def invoke(self, context: Context, event: Event) -> Outcome:
        pointer = pointer_at(window_of(context), event.mouse_x, event.mouse_y)
        frame = None if pointer is None else frame_in(pointer.region)
        if pointer is None or frame is None or not space_of(context).overlay.show_overlays:
            return PASS_THROUGH
        index = nearest_handle(frame.to_view(handle_pixels(self.match)), pointer.pixel)
        return PASS_THROUGH if index is None else self.guarded(lambda: self._delete(index))

    def run(self, context: Context) -> None:
        raise SightlineError("This needs the mouse over a handle: use Delete Mark")

    def _delete(self, index: int) -> None:
        handle = handles(self.match)[index]
        if handle.on is HandleOn.TIE:
            together.run_remove_ties(together.TiesRequest(camera=self.match, numbers=[handle.number]), everywhere=False)
        elif handle.on is HandleOn.MARK:
            marking.run_remove_mark(marking.RemoveMarkRequest(camera=self.match, mark_id=handle.number))
        else:
            measuring.run_remove_measurement(measuring.RemoveMeasurementRequest(camera=self.match, index=handle.number))


def register() -> None:
    manager = bpy.context.window_manager  # `bpy.data` is out of reach while an extension is enabled
    keys = None if manager is None else manager.keyconfigs.addon
    if keys is None:  # with no window
        return
    for name in _KEYMAPS:
        keymap = keys.keymaps.new(name)
        for key in ("X", "DEL"):
            _added.append((keymap, keymap.keymap_items.new(SIGHTLINE_OT_delete_handle.bl_idname, key, "PRESS")))


def unregister() -> None:
    while _added:
        keymap, item = _added.pop()
        keymap.keymap_items.remove(item)
