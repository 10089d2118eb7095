"""A dataset's folder: where each file goes, and in what order, so that the frames done are always a valid set."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from enum import Enum
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, by_cause, some_of
from ..files import writing
from . import coco, journal, yolo
from .frames import DatasetFormat, ExportedDataset, FrameLabels

IMAGES = "images"


class Part(Enum):
    """A file that each frame may have: its subfolder, and its suffix."""

    BOXES = ("labels", ".txt")
    INDEX = ("index", ".png")
    DEPTH = ("depth", ".exr")
    CAMERA = ("cameras", ".json")


def image_place(image: str) -> PurePosixPath:
    """Where in the folder of images a recorded name is. Of a path that leads elsewhere, only its last part counts."""
    parts = PureWindowsPath(image).parts
    if not journal.stays_inside(image):
        return PurePosixPath(*parts[-1:])
    return PurePosixPath(*(parts[1:] if parts[0] == IMAGES and len(parts) > 1 else parts))


def stem_of(image: str) -> str:
    """What a frame's other files are called. Two frames cannot share it."""
    place = image_place(image)
    has_suffix = not place.suffix[1:].isdigit()  # "shot.0001" has none
    return str(place.parent / place.stem if has_suffix else place)


class DatasetFolder:
    """Nothing is written before the first frame, which replaces the labels of an earlier export."""

    def __init__(self, path: Path, dataset_format: DatasetFormat, classes: tuple[str, ...]) -> None:
        self._earlier_files: list[str] = []
        self._earlier_stems: set[str] = set()
        self._earlier_format = dataset_format
        with writing(path):
            present = {each.name for each in path.iterdir()} if path.exists() else set()
        if journal.FILE_NAME in present:
            self._earlier_format, _ = journal.read_heading(path)
            for entry in journal.read_entries(path):
                self._earlier_files += entry.files
                self._earlier_stems.add(stem_of(entry.image).casefold())
        elif taken := sorted(present & {coco.FILE_NAME, yolo.FILE_NAME}):
            raise SightlineError(f'"{path}" holds a dataset from another tool ({taken[0]}): choose another folder')
        self.path = path
        self._format = dataset_format
        self._classes = classes
        self._stems: set[str] = set()
        self._coco: coco.CocoFile | None = None
        self._has_begun = False
        self._is_closed = False
        self._label_counts: Counter[int] = Counter()
        self._warnings: tuple[Notice, ...] = ()
        self._empty_classes: frozenset[str] | None = None  # on every frame so far

    @property
    def summary(self) -> ExportedDataset:
        labels = {name: self._label_counts[number] for number, name in enumerate(self._classes, start=1)}
        warnings = self._warnings
        if empty := [name for name in self._classes if name in (self._empty_classes or ())]:
            text = f"Classes with nothing to label (put objects that render in them): {some_of(empty)}"
            warnings += (Notice(text, Code.EMPTY_CLASS, empty),)
        return ExportedDataset(self.path, len(self._stems), labels, warnings)

    def note_empty(self, classes: frozenset[str]) -> None:
        """Of one frame. A script may leave a class empty on some, so only those that stay so get a warning."""
        self._empty_classes = classes if self._empty_classes is None else self._empty_classes & classes

    def warn(self, warnings: tuple[Notice, ...]) -> None:
        self._warnings = by_cause((*self._warnings, *warnings))

    def has(self, image: str) -> bool:
        return stem_of(image).casefold() in self._stems

    def free_name(self, image: str) -> str:
        """Itself, or else with a number."""
        path = PurePosixPath(image)
        numbered = (str(path.with_stem(f"{path.stem}_{number}")) for number in count(len(self._stems) + 1))
        return next(name for name in numbered if not self.has(name)) if self.has(image) else image

    def check_new(self, image: str) -> None:
        if self._is_closed:
            raise SightlineError("The dataset is closed: add its frames inside the `with` block")
        limits.check(len(self._stems) + 1, limits.DATASET_FRAMES, "frames", "start another dataset")
        if self.has(image):
            raise SightlineError(f'The dataset already has a picture called "{stem_of(image)}": give each its own name')

    def new_file(self, name: str | PurePosixPath) -> Path:
        """Makes the folders on the way."""
        path = self.path / name
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def add(self, image: str, frame: FrameLabels, parts: Mapping[Part, Callable[[Path], None]]) -> None:
        """`parts` has a function that writes each."""
        if self._format is DatasetFormat.YOLO:
            parts = {**parts, Part.BOXES: lambda path: yolo.write_boxes(path, frame)}
        writers = {f"{part.value[0]}/{stem_of(image)}{part.value[1]}": write for part, write in parts.items()}
        entry = journal.Entry(
            image,
            frame.frame,
            list(writers),
            categories=[label.category for label in frame.labels],
            track_ids=[label.track_id for label in frame.labels],
        )
        width, height = frame.size
        described = {"file_name": image, "width": width, "height": height, "frame": frame.frame}
        annotations = coco.annotations_of(frame) if self._format is DatasetFormat.COCO else []
        self.add_entry(entry, writers, described, annotations)

    def add_entry(
        self,
        entry: journal.Entry,
        writers: Mapping[str, Callable[[Path], object]],
        coco_image: dict[str, Any],
        coco_annotations: list[dict[str, Any]],
    ) -> None:
        self._begin()
        written = []
        try:
            for name, write in writers.items():
                write(self.new_file(name))
                written.append(self.path / name)
            if self._coco is not None:
                self._coco.add(coco_image, coco_annotations)
        except BaseException:
            for path in written:
                path.unlink()
            raise
        journal.add(self.path, entry)
        self._stems.add(stem_of(entry.image).casefold())
        self._label_counts.update(entry.categories)

    def close(self, *, is_complete: bool) -> None:
        """One that is not complete, and got no frame, leaves nothing behind."""
        self._is_closed = True
        if is_complete:
            self._begin()
        if self._coco is not None:
            self._coco.close()
        if self._has_begun:
            self._warn_of_unlabeled()

    def _warn_of_unlabeled(self) -> None:
        found = (
            path.relative_to(self.path).as_posix() for path in (self.path / IMAGES).rglob("[!.]*") if path.is_file()
        )
        unlabeled = sorted(name for name in found if not self.has(name))
        text = "YOLO takes pictures that have no labels for empty ones, so move these away"
        if self._format is DatasetFormat.COCO:  # which lists its pictures, so that others do no harm
            unlabeled = [name for name in unlabeled if stem_of(name).casefold() in self._earlier_stems]
            text = "Pictures of an earlier export have no labels now, so export their frames too"
        if unlabeled:
            self.warn((Notice(f"{text}: {some_of(unlabeled)}", Code.UNLABELED_IMAGES),))

    def _begin(self) -> None:
        if self._has_begun:
            return
        self.new_file(journal.FILE_NAME)
        folders = {part.value[0] for part in Part}
        own = [name for name in self._earlier_files if PurePosixPath(name).parts[0] in folders]
        # Unlike Path's, this test also answers for a name that no file can have.
        own = [name for name in own if os.path.isfile(self.path / name)]  # noqa: PTH113
        for name in (coco.FILE_NAME, yolo.FILE_NAME, *own):
            with writing(self.path / name):
                (self.path / name).unlink(missing_ok=True)
        self._earlier_files = []
        if self._earlier_format is not self._format:
            replaced = f"The folder's {self._earlier_format.name} labels were replaced by {self._format.name} ones"
            self.warn((Notice(f"{replaced}: to keep both, give each format its own folder", Code.NAME_TAKEN),))
        journal.start(self.path, self._format, self._classes)
        if self._format is DatasetFormat.COCO:
            self._coco = coco.CocoFile(self.path / coco.FILE_NAME, self._classes)
        else:
            yolo.write_classes(self.path / yolo.FILE_NAME, self._classes, IMAGES)
        self._has_begun = True
