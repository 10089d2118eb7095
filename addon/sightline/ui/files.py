"""Operators that read or write one file, on Blender's own helpers."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.types import Context, Event
from bpy_extras.io_utils import poll_file_object_drop

from ..scene.objects import file_path
from ..scene.settings import properties as props
from .operating import Operation, Outcome

if TYPE_CHECKING:
    # The stubs give the helpers no `filepath`, and return types that no operator may have.
    class _Helper:
        filepath: str

        def invoke(self, context: Context, event: Event) -> Outcome: ...

    ExportHelper = _Helper
    ImportHelper = _Helper
else:
    from bpy_extras.io_utils import ExportHelper, ImportHelper

# What an export's name may end in, and a change of format replaces.
_ENDING = re.compile(r"(\.html|\.svg|\.png|\.geojson)?(\.csv)?(\.coco)?(\.json)?$", re.IGNORECASE)


class OnFile(ImportHelper, Operation):
    """Opens the file browser, unless a file was dropped or given."""

    @property
    def path(self) -> Path:
        return file_path(self.filepath)

    def invoke(self, context: Context, event: Event) -> Outcome:
        if self.given("filepath") and self.filepath:
            return self.execute(context)
        return super().invoke(context, event)


class Export(ExportHelper, Operation):
    """Opens the file browser on `stem` and `suffix`, beside the .blend."""

    bl_options = {"REGISTER"}
    stem = "untitled"

    @property
    def path(self) -> Path:
        return file_path(self.filepath)

    def suffix(self) -> str:
        return ".csv"

    def invoke(self, context: Context, event: Event) -> Outcome:
        if not self.given("filepath"):
            self.filepath = str(Path(bpy.data.filepath).parent / self.stem)
        self.check(context)
        return super().invoke(context, event)

    def check(self, context: Context) -> bool:
        """Keeps the name's ending in step with the chosen format while the browser is open.

        The helper's own check drops whatever follows the last dot, and so would save "plan v1.2" as "plan v1.png".
        """
        before = self.filepath
        if bpy.path.basename(before):
            self.filepath = _ENDING.sub(self.suffix(), before, count=1)
        return self.filepath != before


class SavesCsv(props.Declares):
    """Mixed into an export. What is saved from the sidebar is most often opened in a spreadsheet."""

    bom: bool = props.Bool(
        name="Byte-Order Mark", description="Start a CSV file so that Excel reads its accents right", default=True
    )


class DropInViewport(bpy.types.FileHandler):
    """Takes a file that is dropped where Blender's importers take one: in the 3D View or the Outliner."""

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(poll_file_object_drop(context))  # type: ignore[func-returns-value]


def only(*patterns: str) -> str:
    """Declares which files the browser lists: `filter_glob: str = only("*.csv")`."""
    declaration: str = props.String(default=";".join(patterns), options={"HIDDEN"})
    return declaration
