"""The spot that is to be the origin. A board is then free to lie anywhere in its plane."""

from .kind import MarkKind
from .points import PointBlock


class OriginBlock(PointBlock):
    may_be_outlier = False

    @property
    def shows_height(self) -> bool:
        return False


ORIGIN = MarkKind(
    identifier="ORIGIN",
    number=7,
    label="Origin",
    description="The spot on the ground to be the origin. For a board on a wall, where that wall meets the floor",
    menu_text="Set Origin",
    icon="OBJECT_ORIGIN",
    prompts=("Click the origin, on the ground",),
    ends=1,
    name="Origin",
    block=OriginBlock,
    is_single=True,
)
KINDS = (ORIGIN,)
