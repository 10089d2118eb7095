"""The observers that are watched together, and the floor that they are to cover."""

from bpy.types import Collection, Object, PropertyGroup

from ...core.coverage.cells import DEFAULT_CELL_SIZE
from ...core.coverage.survey import WATCHED_HEIGHT
from . import properties as props
from .changes import Topic, announce

_follow = announce(Topic.GUARDS)


class GuardSettings(props.Declares, PropertyGroup):
    collection: Collection | None = props.Pointer(
        name="Guards",
        description="Each object in it looks through its own cone, unless its parent is in it too",
        type=Collection,
        update=_follow,
    )
    show: bool = props.Bool(
        name="Cones and Areas",
        description="Draw every guard's cone and view area",
        default=True,
        update=_follow,
        options=set(),
    )
    targets: Collection | None = props.Pointer(
        name="Targets", description="What to look for, or none for each guard's own targets", type=Collection
    )
    floor: Object | None = props.Pointer(
        name="Floor",
        description="The mesh on which to find where no guard looks",
        type=Object,
        poll=props.is_mesh,
    )
    height: float = props.Float(
        name="Height",
        description="How far above the floor to look, such as a crouching player's head",
        default=WATCHED_HEIGHT,
        min=0,
        unit="LENGTH",
        options=set(),
    )
    cell: float = props.Float(
        name="Cell Size",
        description="The side of one cell of the floor",
        default=DEFAULT_CELL_SIZE,
        min=1e-6,
        unit="LENGTH",
        options=set(),
    )
