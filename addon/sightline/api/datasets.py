"""Labeled pictures to train on."""

import operator
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import bpy
from bpy.types import Collection, Object

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.jobs.work import Work, finish
from ..formats.datasets.folder import DatasetFolder, Part, image_place
from ..formats.datasets.frames import DEFAULT_MIN_PIXELS, DatasetFormat, ExportedDataset
from ..formats.datasets.merging import merge
from ..formats.files import FilePath
from ..scene import lifetime, settings
from ..scene.cameras import checked_camera, scene_camera
from ..scene.datasets.labeling import label
from ..scene.datasets.recording import LabeledImage, record
from ..scene.objects import Objects, checked_objects, file_path, is_alive
from ..scene.sight.timeline import on_each_frame
from .visibility import checked_frames

Classes: TypeAlias = Mapping[str, Objects] | Iterable[Collection]


def _kept_objects(value: Any, name: str) -> Any:
    """A collection or a list is read again for each frame, so a script may change what is in it."""
    objects = checked_objects(value, name)
    return objects if isinstance(value, Iterator) else value  # an iterator can be read only once


def _checked_classes(value: Any, name: str) -> dict[str, Objects]:
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        listed = [value] if isinstance(value, Collection) else inputs.items(value, name)
        if not all(isinstance(each, Collection) and is_alive(each) for each in listed):
            raise SightlineError(
                f'{name} must be collections, or as {{"person": collection}}; not {reprlib.repr(value)}'
            )
        pairs = [(each.name, each) for each in listed]
    if not pairs:
        raise SightlineError("There are no classes: add a collection for each kind of thing to label")
    classes: dict[str, Objects] = {}
    for key, objects in pairs:
        if not inputs.text(key, "A class's name").strip() or key in classes:
            raise SightlineError(f'Each class needs a name of its own, and "{key}" is none')
        classes[key] = _kept_objects(objects, f'The class "{key}"')
    return classes


def _checked_min_pixels(value: Any, name: str) -> int:
    try:
        return max(operator.index(value), 1)
    except TypeError:
        raise SightlineError(f"{name} must be a whole number, not {reprlib.repr(value)}") from None


def _checked_format(value: Any, name: str) -> DatasetFormat:
    return one_of(DatasetFormat)(inputs.text(value, name).lower(), name)


def _checked_image(value: Any) -> str:
    name = inputs.text(os.fspath(value) if isinstance(value, os.PathLike) else value, "The image")
    if not image_place(name).stem.strip(". ") or "\0" in name or name.endswith(("/", "\\")):
        raise SightlineError(f"The image must be a file's name, not {reprlib.repr(value)}")
    return name


@dataclass(frozen=True, kw_only=True)
class DatasetRequest:
    folder: Checked[Path] = Checked(file_path, "The folder")
    classes: Checked[dict[str, Objects]] = Checked(_checked_classes, "The classes")
    format: Checked[DatasetFormat] = Checked(_checked_format, "The format", default=DatasetFormat.COCO)
    see_through: Checked[bool] = flag(default=True)
    min_pixels: Checked[int] = Checked(_checked_min_pixels, "min_pixels", default=DEFAULT_MIN_PIXELS)
    ignore: Checked[Objects | None] = optional(_kept_objects, "The ignored objects")
    render: Checked[bool] = flag()
    index: Checked[bool] = flag()
    depth: Checked[bool] = flag()
    cameras: Checked[bool] = flag()

    @classmethod
    def from_settings(cls, folder: str = "") -> Self:
        """Filled in from the scene's settings, which the sidebar shows."""
        stored = settings.scene().dataset
        if not (folder := folder or stored.folder):
            raise SightlineError("The dataset has no folder: choose one")
        if folder.startswith("//") and not bpy.data.filepath:
            raise SightlineError("The folder is given from the .blend file, which has no place yet: save it first")
        return cls(
            folder=folder,
            classes=stored_classes(),
            format=stored.format,
            see_through=stored.see_through,
            min_pixels=stored.min_pixels,
            render=stored.render,
            index=stored.index,
            depth=stored.depth,
            cameras=stored.cameras,
        )


def stored_classes() -> list[Collection]:
    return [each.collection for each in settings.scene().dataset.classes if each.collection]


def _open(request: DatasetRequest) -> DatasetFolder:
    return DatasetFolder(request.folder, request.format, tuple(request.classes))


def _add(
    request: DatasetRequest, folder: DatasetFolder, camera: Object, image: str | None = None, *, is_still: bool = False
) -> Work[LabeledImage]:
    labeling = label(
        camera,
        {name: checked_objects(objects, f'The class "{name}"') for name, objects in request.classes.items()},
        see_through=request.see_through,
        ignore=checked_objects(request.ignore or (), "The ignored objects"),
        min_pixels=request.min_pixels,
    )
    wanted = {Part.INDEX: request.index, Part.DEPTH: request.depth, Part.CAMERA: request.cameras}
    parts = {part for part, is_wanted in wanted.items() if is_wanted}
    return record(folder, camera, image, labeling, render=request.render, parts=parts, is_still=is_still)


class Dataset:
    """Labels the scene whenever `add` is called. The folder is a valid dataset after each call."""

    def __init__(
        self,
        folder: FilePath,
        classes: Classes,
        *,
        format: str = DatasetRequest.format,
        see_through: bool = DatasetRequest.see_through,
        min_pixels: int = DatasetRequest.min_pixels,
        ignore: Objects | None = None,
        render: bool = False,
        index: bool = False,
        depth: bool = False,
        cameras: bool = False,
    ) -> None:
        lifetime.register()
        self._request = DatasetRequest(
            folder=folder,
            classes=classes,
            format=format,
            see_through=see_through,
            min_pixels=min_pixels,
            ignore=ignore,
            render=render,
            index=index,
            depth=depth,
            cameras=cameras,
        )
        self._folder = _open(self._request)

    def add(self, camera: Object, image: FilePath | None = None) -> LabeledImage:
        """`image` is the file name to record: by default, the one that Blender's render gives this frame."""
        name = None if image is None else _checked_image(image)
        return finish(_add(self._request, self._folder, checked_camera(camera), name, is_still=True))

    @property
    def warnings(self) -> tuple[Notice, ...]:
        """Of all the frames so far."""
        return self._folder.summary.warnings

    def close(self) -> None:
        self._folder.close(is_complete=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._folder.close(is_complete=error_type is None)


@dataclass(frozen=True, kw_only=True)
class DatasetExportRequest:
    dataset: DatasetRequest
    frames: Checked[tuple[int, ...]] = Checked(checked_frames, "The frames", default=None)
    camera: Checked[Object | None] = optional(checked_camera, "The camera")  # None follows the timeline's markers

    def __post_init__(self) -> None:
        if len(set(self.frames)) < len(self.frames):
            raise SightlineError("A frame is listed twice: give each once")


def run_dataset_export(
    request: DatasetExportRequest, stopped: Callable[[ExportedDataset], None] | None = None
) -> Work[ExportedDataset]:
    """`stopped` is told what the folder holds, if the export ends early but has changed it."""
    folder = _open(request.dataset)
    try:
        yield from on_each_frame(
            request.frames, lambda: _add(request.dataset, folder, request.camera or scene_camera())
        )
    except BaseException:
        folder.close(is_complete=False)
        if stopped is not None and folder.summary.images:
            stopped(folder.summary)
        raise
    folder.close(is_complete=False)  # with no frame, it was refused
    return folder.summary


@lifetime.registered
def export_dataset(
    folder: FilePath,
    classes: Classes,
    *,
    frames: Iterable[int] | None = None,
    render: bool = False,
    camera: Object | None = None,
    format: str = DatasetRequest.format,
    see_through: bool = DatasetRequest.see_through,
    min_pixels: int = DatasetRequest.min_pixels,
    ignore: Objects | None = None,
    index: bool = False,
    depth: bool = False,
    cameras: bool = False,
) -> ExportedDataset:
    """A `Dataset` of each frame; by default the scene's range, through the camera that its markers choose."""
    dataset = DatasetRequest(
        folder=folder,
        classes=classes,
        format=format,
        see_through=see_through,
        min_pixels=min_pixels,
        ignore=ignore,
        render=render,
        index=index,
        depth=depth,
        cameras=cameras,
    )
    return finish(run_dataset_export(DatasetExportRequest(dataset=dataset, frames=frames, camera=camera)))


def _checked_parts(value: Any, name: str) -> tuple[Path, ...]:
    if not (parts := inputs.items(value, name)):
        raise SightlineError("There is nothing to merge: give the folders of the parts")
    return tuple(map(file_path, parts))


@dataclass(frozen=True, kw_only=True)
class MergeRequest:
    folder: Checked[Path] = Checked(file_path, "The folder")
    parts: Checked[tuple[Path, ...]] = Checked(_checked_parts, "The parts")


def run_merge(request: MergeRequest) -> Work[ExportedDataset]:
    return merge(request.folder, request.parts)


@lifetime.registered
def merge_datasets(folder: FilePath, parts: Iterable[FilePath]) -> ExportedDataset:
    """Join datasets of the same classes and different frames into a new one. The parts stay as they are."""
    return finish(run_merge(MergeRequest(folder=folder, parts=parts)))
