"""What the sidebar's lists share."""

from collections.abc import Iterable

from bpy.types import Context, UILayout, UIList

from ..scene.settings.properties import Declares


class NumberedList(Declares, UIList):
    """Subclasses give `draw_row`, as a row's number is all that they need."""

    def draw_row(self, layout: UILayout, row: int) -> None:
        raise NotImplementedError

    def named_like_filter(self, names: Iterable[str]) -> list[int]:
        """The flags that `filter_items` returns."""
        text = self.filter_name.casefold()
        return [self.bitflag_filter_item if text in name.casefold() else 0 for name in names]

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: object,
        item: object,
        icon: int | None,
        active_data: object,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        assert index is not None
        self.draw_row(layout, index)
