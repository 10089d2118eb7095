"""What a photo's record holds of the photos that it is solved with. Read it through `scene.together`."""

from collections.abc import Sequence

from bpy.types import Object, PropertyGroup

from . import properties as props
from .changes import Topic, announce
from .exact import Exact, KeepsDigits


class PhotoTie(KeepsDigits, PropertyGroup):
    """Where one photo shows a spot that others of its group show too."""

    number: int = props.Int(options={"HIDDEN"})  # the same in those
    start: Sequence[float] = props.FloatVector(
        name="Pixel", size=2, subtype="XYZ", update=announce(Topic.MATCH), options=set()
    )
    is_on_ground: bool = props.Bool(
        name="On Ground",
        description="This spot lies on this photo's ground, which tells how far apart the cameras stand",
        update=announce(Topic.MATCH),
        options=set(),
    )
    # What the last solve made of it. The error is negative while it does not count.
    error: float = props.Float(name="Error", default=-1)
    is_outlier: bool = props.Bool(options=set())

    exact_start = Exact("start")


class GroupSettings(KeepsDigits, PropertyGroup):
    key: str = props.String(options={"HIDDEN"})  # the same for a group's photos, and empty for a photo alone
    rank: int = props.Int(options={"HIDDEN"})  # the lowest is the first photo
    ties: props.Items[PhotoTie] = props.Collection(type=PhotoTie)
    shares_lens: bool = props.Bool(options={"HIDDEN"})

    # What the last solve gave.
    first: Object | None = props.Pointer(type=Object)  # whose coordinates its ties brought it into; None for its own
    to_first: Sequence[Sequence[float]] = props.FloatVector(size=(4, 4))
    solve: str = props.String(options={"HIDDEN"})  # the same for photos whose `errors` have the same causes
    errors: str = props.String(options={"HIDDEN"})  # `JointErrors`, as float32 in Base64

    # The sidebar.
    active_tie: int = props.Int(name="Tie", options=set())
    other_tie: int = props.Int(name="To Tie", description="The number of the tie to measure to", min=0, options=set())

    exact_to_first = Exact("to_first")
