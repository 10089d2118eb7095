"""The commands that make datasets: dataset and merge."""

from argparse import Namespace

from ...api.datasets import (
    DatasetExportRequest,
    DatasetRequest,
    MergeRequest,
    run_dataset_export,
    run_merge,
    stored_classes,
)
from ...core.jobs.errors import SightlineError
from ...formats.datasets.frames import ExportedDataset
from ..blends import named, named_group, named_members, open_blend
from ..console import hushed_work, table, warn, with_progress


def dataset(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    request = DatasetRequest(
        folder=options.out,
        classes=_classes(options.classes),
        format=options.format,
        see_through=options.see_through,
        min_pixels=options.min_pixels,
        ignore=named_group(options.ignore),
        render=options.render,
        index=options.index,
        depth=options.depth,
        cameras=options.cameras,
    )
    export = DatasetExportRequest(dataset=request, frames=options.frames, camera=named(options.camera))
    _print(with_progress(hushed_work(run_dataset_export(export))))


def merge(options: Namespace) -> None:
    _print(with_progress(run_merge(MergeRequest(folder=options.out, parts=options.parts))))


def _classes(words: list[str]) -> object:
    """Those of the sidebar, unless any are given."""
    if not words:
        return stored_classes()
    classes = {}
    for word in words:
        name, has_name, source = word.partition("=")
        if name in classes:
            raise SightlineError(f'The class "{name}" is given twice: give each once')
        classes[name] = named_members(source if has_name else name)
    return classes


def _print(exported: ExportedDataset) -> None:
    table([("Class", "Labels"), *exported.labels.items()])
    print(f"{exported.images} frame(s) labeled in {exported.folder}")
    warn(exported.warnings)
