"""Brings stored data up to this version: when a file is opened, when data is appended, and before it is changed.

Linked data is read-only, so the readers still understand its old form. Data from a newer Sightline is left alone.
Data that was made since the file was opened gets its number only on saving, so a step must leave the new form as it is.
"""

import contextlib
import sys
from collections.abc import Callable

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from . import settings
from .handlers import Handlers
from .objects import is_editable
from .photos import compositor, followers
from .photos.marks import give_ids
from .photos.match import Match
from .settings import first_version
from .settings.changes import silently
from .settings.versions import VERSION, newer_data_warnings, set_version, version_of
from .together import groups


def _to_version_2(data: Object | Scene) -> None:
    if isinstance(data, Scene):
        compositor.tag_named_nodes(data)
        return
    match = Match.of(data)
    if match is None:
        return
    record = match.record
    give_ids(match)
    record.warning_codes = "\n".join(first_version.warning_codes(record))
    outliers = match.outlier_names
    for mark, name in zip(record.marks, match.mark_names):
        mark.is_outlier = name in outliers
    if record.is_solved and followers.followers_of(match):
        # Objects that a move of the camera had left behind are then not in place, and stay where they are.
        with contextlib.suppress(SightlineError):  # its transform is broken
            record.followed_frame = match.frame().tolist()


# By the version that each step leads to.
_STEPS: dict[int, Callable[[Object | Scene], None]] = {2: _to_version_2}


@silently()
def upgrade(data: Object | Scene) -> None:
    if is_editable(data):
        for version in range(version_of(data) + 1, VERSION + 1):
            _STEPS[version](data)
            set_version(data, version)


def upgrade_open_file(*_: object) -> None:
    objects = [obj for obj in _all("objects") if settings.has_settings(obj)]
    # A file that never used Sightline gets no number.
    scenes = [scene for scene in _all("scenes") if objects or settings.has_settings(scene)]
    for data in (*objects, *scenes):
        upgrade(data)
    if objects:
        followers.settle_owners()  # while it is known which of two copies is the older
        groups.drop_copies()


def settle_see_through(*, is_new: bool) -> None:
    """New observers see through materials, and those from a file that lacks the setting go on as they did.

    So it is stored before other data can come in, and whatever lacks it after that is old.
    """
    for obj in _all("objects"):
        if isinstance(obj, Object) and obj.is_property_set("sightline_observer") and is_editable(obj):
            stored = settings.observer(obj)
            if not stored.is_property_set("see_through"):
                with silently():
                    stored.see_through = is_new


def open_file_warnings() -> tuple[Notice, ...]:
    return newer_data_warnings([*_all("scenes"), *_all("objects")])


def _all(collection: str) -> list[Object | Scene]:
    """Nothing while Blender is enabling the extension, and keeps its data out of reach."""
    return list(getattr(bpy.data, collection, ()))


def _before_saving(*_: object) -> None:
    settle_see_through(is_new=True)
    upgrade_open_file()


def _take_in(*_: object) -> None:
    settle_see_through(is_new=False)
    upgrade_open_file()
    for warning in open_file_warnings():
        print(f"Sightline: {warning}", file=sys.stderr)


def _take_in_new_cameras(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.id_type_updated("CAMERA") and depsgraph.id_type_updated("SCENE"):
        upgrade_open_file()


# Blender 4.2 does not announce an append, but then updates the cameras that came in.
_ON_APPEND: dict[str, Callable[..., None]] = {"depsgraph_update_post": _take_in_new_cameras}
if hasattr(bpy.app.handlers, "blend_import_post"):
    _ON_APPEND = {"blend_import_pre": lambda *_: settle_see_through(is_new=True), "blend_import_post": _take_in}
HANDLERS = Handlers(load_post=_take_in, save_pre=_before_saving, **_ON_APPEND)
