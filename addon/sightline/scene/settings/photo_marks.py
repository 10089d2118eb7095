"""What a photo's record lists: its marks and its measurements."""

import math
from collections.abc import Sequence
from typing import Literal

from bpy.types import Context, PropertyGroup

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.measure import Measurement
from ...core.numerics.arrays import Array
from . import properties as props
from .changes import Topic, announce
from .coordinates import coordinate_field
from .exact import Exact, KeepsDigits

_solve = announce(Topic.MATCH)


MARK_KIND_ITEMS = tuple((kind.identifier, kind.label, kind.description, kind.number) for kind in MARK_KINDS.values())


_ALONG = (
    ("ANY", "Direct", "The straight distance between its ends", 0),
    ("X", "X", "How far apart its ends are along X alone", 1),
    ("Y", "Y", "How far apart its ends are along Y alone", 2),
)


_PLACE = "Where this spot is, in site coordinates"


def _read_place(mark: "PhotoMark") -> Array:
    return mark.exact_place


def _write_place(mark: "PhotoMark", place: Array) -> None:
    mark.exact_place = place


def _take_place(mark: "PhotoMark", context: Context) -> None:
    mark.needs_place = False
    _solve(mark, context)


class PhotoMark(KeepsDigits, PropertyGroup):
    """Its `name` is empty unless a table gave one."""

    id: int = props.Int(options={"HIDDEN"})  # never given twice in one photo; 0 until it is given
    kind: str = props.Enum(name="Kind", items=MARK_KIND_ITEMS, options=set())  # a key of MARK_KINDS
    start: Sequence[float] = props.FloatVector(name="Pixel", size=2, subtype="XYZ", update=_solve, options=set())
    end: Sequence[float] = props.FloatVector(name="End", size=2, subtype="XYZ", update=_solve, options=set())
    place: Sequence[float] = props.FloatVector(
        name="Location", description=_PLACE, subtype="TRANSLATION", update=_take_place, options=set()
    )
    x: str = coordinate_field(0, _PLACE, _read_place, _write_place)
    y: str = coordinate_field(1, _PLACE, _read_place, _write_place)
    z: str = coordinate_field(2, _PLACE, _read_place, _write_place)
    is_on_ground: bool = props.Bool(
        name="On Ground",
        description="Lay the photo's ground through the points that have this on, instead of finding it",
        update=_solve,
        options=set(),
    )
    needs_pixel: bool = props.Bool(options={"HIDDEN"})  # a table gave its place, and it has not been clicked yet
    needs_place: bool = props.Bool(options={"HIDDEN"})  # it was clicked, and its place has not been given yet
    found_sigma: float = props.Float(options={"HIDDEN"})  # the error to expect of a found line; 0 for a clicked one
    along: Literal["ANY", "X", "Y"] = props.Enum(name="Along", items=_ALONG, update=_solve, options=set())
    length: float = props.Float(
        name="Length",
        description="The true length, or 0 until it is known",
        default=1,
        min=0,
        unit="LENGTH",
        update=_solve,
        options=set(),
    )
    # What the last solve made of it.
    error: float = props.Float(name="Error")
    is_outlier: bool = props.Bool(options=set())

    exact_start = Exact("start")
    exact_end = Exact("end")
    exact_place = Exact("place")
    exact_length = Exact("length")


def _measured(kept: "PhotoMeasurement") -> Measurement:
    from ..photos.measuring import measurement_of  # which imports the settings

    return measurement_of(kept) or Measurement(math.nan, math.nan)


def _get_value(kept: "PhotoMeasurement") -> float:
    return _measured(kept).value


def _get_sigma(kept: "PhotoMeasurement") -> float:
    return _measured(kept).sigma


class PhotoMeasurement(KeepsDigits, PropertyGroup):
    start: Sequence[float] = props.FloatVector(size=2)
    end: Sequence[float] = props.FloatVector(size=2)
    vertical: bool = props.Bool()
    on_wall: bool = props.Bool()
    frame: int = props.Int()  # that it is on, in footage
    # Worked out when a script reads them, and NaN while there is nothing to measure.
    value: float = props.Float(get=_get_value)
    sigma: float = props.Float(get=_get_sigma)

    exact_start = Exact("start")
    exact_end = Exact("end")
