"""The labels of one picture."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, translation
from ...core.visibility.cropping import uncropped_box
from ...core.visibility.verdicts import VisibilityTest
from ...formats.datasets.frames import FrameLabels, Label, track_id
from .. import site
from ..sight.grouping import Head
from ..sight.masks import mask_runs, masks_of
from ..sight.observers import Viewpoint
from ..sight.visibility import Observation, observe
from .gatherings import gathering_warnings


@dataclass(frozen=True, eq=False)
class Labeled:
    frame: FrameLabels
    camera: Camera  # of the saved picture, in site coordinates
    warnings: tuple[Notice, ...]
    empty_classes: frozenset[str]  # with no surface that renders, in the picture or out of it
    _observation: Observation
    _numbers: Array  # from a sighting's number to its label's, both from 1; 0 for none

    def index_and_depth(self) -> tuple[Array, Array]:
        masks = masks_of(self._observation, with_clear_targets=True)
        return self._numbers[masks.index], masks.depth


def label(
    camera: Object,
    classes: Mapping[str, Sequence[Object]],
    *,
    see_through: bool,
    ignore: Sequence[Object],
    min_pixels: int,
) -> Work[Labeled]:
    """In the order of their classes, and then of their names."""
    viewpoint = Viewpoint(camera, see_through=see_through, ignore=ignore, is_render=True)
    to_world = translation(-site.origin())
    observation = yield from observe(
        viewpoint,
        None,
        targets=_class_of(classes),
        test=VisibilityTest.SURFACE,
        exact=True,
        group=True,
        keep_images=True,
    )
    report = observation.report
    outlook = observation.outlook
    assert report.size is not None and isinstance(outlook.view, Camera)
    heads = [head for head in observation.chosen.heads if isinstance(head, Head)]
    categories = {name: number for number, name in enumerate(classes, start=1)}
    category_of = [categories[str(head.kind)] for head in heads]
    large_enough = np.flatnonzero(observation.verdicts.pixels >= min_pixels).tolist()
    kept = sorted(large_enough, key=lambda index: (category_of[index], heads[index].name))

    # One scattered copy may hold things of several classes.
    name_counts = Counter(head.name for head in heads)
    labels = []
    for index, (left, top, right, bottom) in zip(kept, _full_boxes(observation, outlook.view, kept).tolist()):
        head = heads[index]
        sighting = report.sightings[index]
        name = head.name if name_counts[head.name] == 1 else f"{head.name} ({head.kind})"
        assert sighting.box is not None
        labels.append(
            Label(
                name=name,
                category=category_of[index],
                track_id=track_id(name),
                box=sighting.box,
                full_box=(left, top, right, bottom),
                pixels=sighting.pixels,
                fraction=sighting.fraction,
                cropped=sighting.cropped,
            )
        )

    numbers = np.zeros(len(report.sightings) + 1, dtype=np.int32)
    numbers[np.array(kept, dtype=int) + 1] = np.arange(1, len(kept) + 1)
    runs = mask_runs(observation)
    runs = runs._replace(owners=numbers[runs.owners + 1] - 1)
    left, top = outlook.corner
    # Hiding things is a way to vary a scene.
    warnings = [warning for warning in report.warnings if warning.code is not Code.TARGET_NOT_RENDERED]
    return Labeled(
        frame=FrameLabels(report.frame, report.size, tuple(labels), runs.where(runs.owners >= 0)),
        camera=outlook.view.cropped((-left, -top), report.size).in_frame(to_world),
        warnings=(*warnings, *gathering_warnings(observation, kept)),
        empty_classes=frozenset(classes) - {str(head.kind) for head in heads},
        _observation=observation,
        _numbers=numbers,
    )


def _class_of(classes: Mapping[str, Sequence[Object]]) -> dict[Object, str]:
    class_of: dict[Object, str] = {}
    for name, objects in classes.items():
        for obj in objects:
            if class_of.setdefault(obj, name) != name:
                raise SightlineError(f'"{obj.name}" is in both "{class_of[obj]}" and "{name}": keep it in one class')
    return class_of


def _full_boxes(observation: Observation, camera: Camera, kept: list[int]) -> Array:
    """Each silhouette's box. That of a cropped target is widened to hold its vertices."""
    targets = observation.chosen.targets
    geometry = observation.outlook.surfaces.geometry
    boxes = observation.verdicts.silhouette_boxes[kept]
    for box, leader, is_cropped in zip(boxes, targets.leaders[kept].tolist(), observation.verdicts.cropped[kept]):
        if is_cropped:
            whole = np.array([uncropped_box(camera, geometry, part) for part in targets.parts_of(leader)])
            box[:2] = np.minimum(box[:2], whole[:, :2].min(axis=0))
            box[2:] = np.maximum(box[2:], whole[:, 2:].max(axis=0))
    return np.asarray(boxes + np.tile(observation.outlook.corner, 2))
