"""What to map, what is required of it, and how the map is shown."""

from collections.abc import Sequence
from typing import Literal

from bpy.types import Collection, Object, PropertyGroup

from ...core.coverage.bands import DORI, OODPCVS
from ...core.coverage.result import DEFAULT_COUNT, DEFAULT_DENSITY
from . import properties as props
from .changes import Topic, announce
from .observer import SEE_THROUGH

EDITIONS = (
    ("2014", "2014", "The four DORI levels that are reported for IEC 62676-4:2014", 0),
    ("2025", "2025", "The seven levels that are reported for IEC 62676-4:2025", 1),
)
_recolor = announce(Topic.HEAT_MAP)


def _thresholds(default: tuple[float, ...]) -> Sequence[float]:
    declaration: Sequence[float] = props.FloatVector(
        name="Thresholds",
        description="The least pixels per meter for this band",
        size=len(default),
        default=default,
        min=0.001,
        step=100,
        precision=1,
        update=_recolor,
        options=set(),
    )
    return declaration


class CoverageSettings(props.Declares, PropertyGroup):
    floor: Object | None = props.Pointer(name="Floor", description="The mesh to map", type=Object, poll=props.is_mesh)
    floors: Collection | None = props.Pointer(
        name="Or Collection", description="A collection to map instead of one mesh", type=Collection
    )
    cameras: Collection | None = props.Pointer(
        name="Cameras", description="The cameras to use, or none for all", type=Collection
    )
    obstacles: Collection | None = props.Pointer(
        name="Obstacles", description="What blocks the view, or none for all that renders", type=Collection
    )
    see_through: bool = props.Bool(name="See Through", description=SEE_THROUGH, options=set())
    cell: float = props.Float(
        name="Cell Size", description="The side of one cell", default=0.25, min=1e-6, unit="LENGTH", options=set()
    )
    height: float = props.Float(
        name="Height",
        description="The height of what is watched: 1.6 m for faces, or 0 for the floor itself",
        min=0,
        unit="LENGTH",
        options=set(),
    )
    color_by: Literal["DENSITY", "COUNT"] = props.Enum(
        name="Color By",
        items=(
            ("DENSITY", "Density", "The best pixel density, in the bands of IEC 62676-4", 0),
            ("COUNT", "Count", "How many cameras see each cell", 1),
        ),
        update=_recolor,
        options=set(),
    )
    edition: Literal["2014", "2025"] = props.Enum(name="Bands", items=EDITIONS, update=_recolor, options=set())
    thresholds: Sequence[float] = _thresholds(DORI)
    thresholds_2025: Sequence[float] = _thresholds(OODPCVS)
    required_density: float = props.Float(
        name="Required px/m",
        description="The pixels per meter that the open floor needs",
        default=DEFAULT_DENSITY,
        min=0,
        step=100,
        precision=1,
        options=set(),
    )
    required_count: int = props.Int(
        name="Required Cameras",
        description="How many cameras should see each place",
        default=DEFAULT_COUNT,
        min=1,
        options=set(),
    )
    use_levels: bool = props.Bool(
        name="Between Heights", description="Map only the floor between two heights, such as one storey", options=set()
    )
    levels: Sequence[float] = props.FloatVector(
        name="Heights",
        description="The lowest and the highest Z of the floor to map",
        size=2,
        default=(-1, 1),
        unit="LENGTH",
        options=set(),
    )
    storey: int = props.Int(
        name="Storey",
        description="The storey to show and to export, from 1 for the lowest, or 0 for all",
        min=0,
        update=_recolor,
        options=set(),
    )
    live: bool = props.Bool(
        name="Live", description="Keep the map up to date while cameras and walls are moved", options=set()
    )
    heat_map: Object | None = props.Pointer(type=Object)
