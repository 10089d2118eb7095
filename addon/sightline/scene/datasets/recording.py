"""Files the scene as it stands as one more frame of a dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bpy.types import Object

from ...core.jobs.notices import Code, Notice
from ...core.jobs.work import Work, finish
from ...formats.datasets.cameras import write_matrices
from ...formats.datasets.folder import IMAGES, DatasetFolder, Part, image_place
from ...formats.datasets.frames import Label
from ..objects import current_scene
from . import pictures
from .labeling import Labeled

_NAME_TAKEN = Notice(
    "Several pictures are of one frame, so their names got a number: name each, or render to its `path`",
    Code.NAME_TAKEN,
)


@dataclass(frozen=True)
class LabeledImage:
    image: str  # the name that was recorded
    path: Path  # where in the dataset its render belongs
    labels: tuple[Label, ...]
    warnings: tuple[Notice, ...]


def record(
    folder: DatasetFolder,
    camera: Object,
    image: str | None,
    labeling: Work[Labeled],
    *,
    render: bool,
    parts: set[Part],
    is_still: bool,
) -> Work[LabeledImage]:
    warnings: tuple[Notice, ...] = ()
    if image is None:
        usual = (is_still and pictures.still_name()) or pictures.rendered_name()
        image = folder.free_name(usual)
        if image != usual and not render:
            warnings = (_NAME_TAKEN,)
    folder.check_new(image)
    place = IMAGES / image_place(image)
    if render:
        pictures.check_can_render(camera, image)
        # With no pause between the two, in which the scene could change.
        labeled = finish(labeling)
        result = pictures.render(camera)
        pictures.save(result, folder.new_file(place), current_scene())
    else:
        labeled = yield from labeling

    images = cache(labeled.index_and_depth)
    writers: dict[Part, Callable[[Path], None]] = {
        Part.INDEX: lambda path: pictures.save_index(path, images()[0]),
        Part.DEPTH: lambda path: pictures.save_depth(path, images()[1]),
        Part.CAMERA: lambda path: write_matrices(path, labeled.camera),
    }
    folder.add(image, labeled.frame, {part: write for part, write in writers.items() if part in parts})
    warnings = (*labeled.warnings, *warnings)
    folder.warn(warnings)
    folder.note_empty(labeled.empty_classes)
    return LabeledImage(image, folder.path / place, labeled.frame.labels, warnings)
