"""Operators that read or write one file."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..scene.objects import file_path
from .operating import Operation


class OnFile(Operation):
    """Opens the file browser, unless a file was dropped or given."""

    filepath: StringProperty(name="File Path", subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})

    @property
    def path(self) -> Path:
        return file_path(self.filepath)

    def invoke(self, context: Any, event: Any) -> Any:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class Export(OnFile):
    bl_options = {"REGISTER"}
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    stem = "untitled"

    def suffix(self) -> str:
        return ".csv"

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = str(Path(bpy.data.filepath).with_name(self.stem) if bpy.data.filepath else self.stem)
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """Keeps the name's ending in step with the chosen format while the browser is open."""
        before = self.filepath
        if bpy.path.basename(before):
            stem = before
            for ending in (".json", ".coco", ".csv", ".png"):
                stem = stem[: -len(ending)] if stem.lower().endswith(ending) else stem
            self.filepath = stem + self.suffix()
        return bool(self.filepath != before)


class DropInViewport(bpy.types.FileHandler):
    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


def only(*patterns: str) -> Any:
    """The `filter_glob` property."""
    return StringProperty(default=";".join(patterns), options={"HIDDEN"})
