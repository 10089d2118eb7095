"""Operators that list a dataset's classes, and export it."""

from typing import Literal

import bpy
from bpy.types import Collection, Context

from ...api.datasets import DatasetExportRequest, DatasetRequest, run_dataset_export
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene import settings
from ...scene.objects import check_editable, current_scene
from ...scene.settings import properties as props
from ...scene.sight.choosing import is_only_a_point
from ..interaction import Lengthy
from ..operating import Operation
from ..sight import live, results
from ..sight.operators import OverFrames


class SIGHTLINE_OT_add_class(Operation):
    """Add a class to the dataset: the active collection if it holds a surface, or else one to choose"""

    bl_idname = "sightline.add_class"
    bl_label = "Add Dataset Class"

    collection: str = props.String(name="Collection", options={"SKIP_SAVE", "HIDDEN"})

    def run(self, context: Context) -> None:
        check_editable(current_scene())
        stored = settings.scene().dataset
        chosen = self._named() if self.collection else context.collection
        is_new = chosen != current_scene().collection and all(each.collection != chosen for each in stored.classes)
        is_taken = is_new and (bool(self.collection) or _holds_surface(chosen))
        stored.classes.add().collection = chosen if is_taken else None
        stored.active_class = len(stored.classes) - 1

    def _named(self) -> Collection:
        if self.collection not in bpy.data.collections:
            raise SightlineError(f'There is no collection called "{self.collection}"')
        return bpy.data.collections[self.collection]


def _holds_surface(collection: Collection | None) -> bool:
    return collection is not None and not all(map(is_only_a_point, collection.all_objects))


class _OnClass(Operation):
    @classmethod
    def unmet(cls, context: Context) -> str | None:
        stored = settings.scene().dataset
        return None if stored.active_class < len(stored.classes) else "Add a class first"


class SIGHTLINE_OT_remove_class(_OnClass):
    """Remove the class from the dataset. Its collection stays"""

    bl_idname = "sightline.remove_class"
    bl_label = "Remove Dataset Class"

    def run(self, context: Context) -> None:
        check_editable(current_scene())
        stored = settings.scene().dataset
        stored.classes.remove(stored.active_class)
        stored.active_class = min(stored.active_class, len(stored.classes) - 1)


class SIGHTLINE_OT_move_class(_OnClass):
    """Move the class in the list, whose order gives the ids"""

    bl_idname = "sightline.move_class"
    bl_label = "Move Dataset Class"

    direction: Literal["UP", "DOWN"] = props.Enum(name="Direction", items=(("UP", "Up", ""), ("DOWN", "Down", "")))

    def run(self, context: Context) -> None:
        check_editable(current_scene())
        stored = settings.scene().dataset
        place = stored.active_class + (-1 if self.direction == "UP" else 1)
        if 0 <= place < len(stored.classes):
            stored.classes.move(stored.active_class, place)
            stored.active_class = place


class SIGHTLINE_OT_export_dataset(OverFrames, Lengthy):
    """Save the labels of each frame in the scene's range, through the scene's camera"""

    bl_idname = "sightline.export_dataset"
    bl_label = "Export Dataset"
    bl_options = {"REGISTER"}

    directory: str = props.String(
        name="Folder", description="Another than the one in the sidebar", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        has_class = any(each.collection for each in settings.scene().dataset.classes)
        return None if has_class else "Add a class first, under Visibility > Dataset"

    def work(self, context: Context) -> Work[None]:
        request = DatasetExportRequest(dataset=DatasetRequest.from_settings(self.directory), frames=self.frames())
        with live.paused():
            exported = yield from run_dataset_export(request, stopped=results.show_dataset)
        results.show_dataset(exported)
        self.report({"INFO"}, f"Saved {sum(exported.labels.values()):,} label(s) of {exported.images:,} frame(s)")
        self.warn(exported.warnings)


CLASSES = (SIGHTLINE_OT_add_class, SIGHTLINE_OT_remove_class, SIGHTLINE_OT_move_class, SIGHTLINE_OT_export_dataset)
