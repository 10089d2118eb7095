"""What the record of a match holds if its picture is footage. Read it through `scene.footage`."""

from collections.abc import Sequence

from bpy.types import MovieClip, PropertyGroup

from . import properties as props
from .exact import Exact, KeepsDigits


class TrackedFrame(props.Declares, PropertyGroup):
    """A camera as it was keyframed. A lost frame repeats the one before it, and its error is negative."""

    location: Sequence[float] = props.FloatVector(size=3)
    rotation: Sequence[float] = props.FloatVector(size=3)
    error: float = props.Float()


class Correction(KeepsDigits, PropertyGroup):
    """The board's corners on one more frame."""

    frame: int = props.Int(min=1)
    corners: Sequence[Sequence[float]] = props.FloatVector(size=(4, 2))

    exact_corners = Exact("corners")


class FootageSettings(props.Declares, PropertyGroup):
    count: int = props.Int(min=0)  # of its frames; 0 for a photo
    offset: int = props.Int()  # a sequence's first number, less 1
    clip: MovieClip | None = props.Pointer(type=MovieClip)  # which the viewport plays, and can undistort
    key_frame: int = props.Int(default=1, min=1)  # that the record's marks are on
    corrections: props.Items[Correction] = props.Collection(type=Correction)

    # What the last tracking gave, and a digest of all that it was given.
    frames: props.Items[TrackedFrame] = props.Collection(type=TrackedFrame)
    tracked_from: str = props.String(options={"HIDDEN"})

    show_errors: bool = props.Bool(
        name="Errors on Timeline",
        description="Draw each frame's error, and the lost frames, along the bottom of the Timeline",
        default=True,
        options=set(),
    )
