"""Warnings: text for people, with a code and the names of objects for programs."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Any, Self

from .errors import showable

_MOST_NAMED = 5


class Code(StrEnum):
    """Scripts branch on these and files store them, so a code keeps its spelling for good."""

    # Matching a photo
    SWAPPED_SIDES = auto()
    POOR_FIT = auto()
    OUTLIER = auto()
    NO_EDGE = auto()
    NO_DISTORTION = auto()
    NO_SCALE = auto()
    FOCAL_ASSUMED = auto()
    FOCAL_UNCERTAIN = auto()
    FOCAL_UNLIKELY = auto()
    EXIF_CONTRADICTED = auto()
    PRINCIPAL_POINT_ASSUMED = auto()
    AMBIGUOUS_POSE = auto()
    TILT_UNCERTAIN = auto()
    LEVEL_ASSUMED = auto()
    LENS_APPROXIMATED = auto()
    LEFT_MARKS = auto()
    SWAPPED_AXES = auto()
    MATCH_MOVED = auto()
    MATCH_SKEWED = auto()
    CAMERA_DRIVEN = auto()
    GROUND_ASSUMED = auto()
    LENGTH_NOT_TYPED = auto()
    NO_PIXEL = auto()
    LINES_UNCERTAIN = auto()
    NO_LOCATION = auto()
    WALL_TURNED = auto()
    LENGTH_UPRIGHT = auto()
    HEIGHT_NOT_USED = auto()
    # Several photos
    WRONG_TIE = auto()
    NOT_JOINED = auto()
    BASELINE_ASSUMED = auto()
    MOVED_APART = auto()
    PARALLEL_RAYS = auto()
    RAYS_MISS = auto()
    # Footage
    LOST_FRAMES = auto()
    FRAME_LOST = auto()
    # Composites
    OTHER_LAMPS = auto()
    RENDER_RESHAPED = auto()
    # Sites
    SITE_ORIGIN_SET = auto()
    FAR_FROM_ORIGIN = auto()
    # Markers, and placing objects
    SIZE_NOT_KEPT = auto()
    NOT_PLACED = auto()
    NO_SURFACE = auto()
    LABEL_MISDRAWN = auto()
    NOT_DECLUTTERED = auto()
    # Maps
    ASPECT_ASSUMED = auto()
    OFF_THE_MAP = auto()
    # Other tools' files
    UNUSED_COLUMNS = auto()
    SKIPPED_ROWS = auto()
    UNREAD_CELLS = auto()
    UNIT_ASSUMED = auto()
    SENSOR_ASSUMED = auto()
    LENS_ASSUMED = auto()
    # Reading the scene
    DISABLED_IN_VIEWPORTS = auto()
    HIDDEN_INSTANCES = auto()
    DIFFERS_IN_RENDER = auto()
    NOT_A_SURFACE = auto()
    TARGET_NOT_RENDERED = auto()
    SAME_SURFACE = auto()
    SEE_THROUGH_BLOCKER = auto()
    MATERIAL_NOT_READ = auto()
    # Observers
    OBSERVER_INSIDE = auto()
    OWN_PARTS_LEFT_OUT = auto()
    SEES_NO_FLOOR = auto()
    RENDER_REGION = auto()
    # Planning cameras
    EMPTY_ZONE = auto()
    ROOF_AS_FLOOR = auto()
    EMPTY_CLASS = auto()
    NEVER_SHOWN = auto()
    FOOTAGE_CHANGED = auto()
    SHARE_NOT_REACHED = auto()
    SPARE_CAMERAS = auto()
    # Datasets
    SEVERAL_IN_ONE = auto()
    NAME_TAKEN = auto()
    UNLABELED_IMAGES = auto()
    # Stored data
    OUT_OF_DATE = auto()
    NEWER_DATA = auto()
    UNKNOWN = auto()

    @classmethod
    def of(cls, stored: str) -> "Code":
        """A code from a newer Sightline reads as unknown."""
        return cls.__members__.get(stored.upper(), cls.UNKNOWN)


class Notice(str):
    """One item of a result's `warnings`. `objects` names all that it is about, also where the text lists only some."""

    code: Code
    objects: tuple[str, ...]

    def __new__(cls, text: str, code: Code = Code.UNKNOWN, objects: Iterable[str] = ()) -> Self:
        notice = super().__new__(cls, showable(text))
        notice.code = code
        notice.objects = tuple(objects)
        return notice

    def about(self, *objects: str) -> "Notice":
        return Notice(self, self.code, objects)

    def as_json(self) -> dict[str, Any]:
        return {"text": str(self), "code": self.code.value, "objects": list(self.objects)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["text"], Code.of(stored["code"]), stored["objects"])


def some_of(names: list[str]) -> str:
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) <= _MOST_NAMED:
        return named
    return f"{named} and {len(names) - _MOST_NAMED} more"


def by_cause(warnings: Iterable[Notice]) -> tuple[Notice, ...]:
    """Those that differ only in the objects that they end by listing become one, which lists them all."""
    objects_of: dict[tuple[Code, str, bool], dict[str, None]] = {}
    for warning in warnings:
        listing = f": {some_of(list(warning.objects))}"
        cause = (warning.code, warning.removesuffix(listing), warning.endswith(listing))
        objects_of.setdefault(cause, {}).update(dict.fromkeys(warning.objects))
    return tuple(
        Notice(f"{text}: {some_of(list(objects))}" if has_listing else text, code, objects)
        for (code, text, has_listing), objects in objects_of.items()
    )
