"""The surfaces as a render has them: from the viewport where that is known to agree, and else from a render."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from bpy.types import Object

from ..objects import is_placed
from ..rendering import check_no_render_job
from . import cache
from .reading import take_snapshot
from .render_graph import in_render_graph
from .snapshot import Snapshot

_Result = TypeVar("_Result")


def viewport_will_do(posed: Sequence[Object] = ()) -> bool:
    return cache.viewport_agrees() and all(map(is_placed, posed))


def as_rendered(read: Callable[[], _Result], posed: Sequence[Object] = ()) -> tuple[Snapshot, _Result]:
    """Also what `read` returns, which finds the `posed` objects where a render puts them."""
    check_no_render_job("read the scene")
    if viewport_will_do(posed):
        surfaces = cache.snapshot()
        result = read()
    else:
        surfaces, result = in_render_graph(lambda graph: (take_snapshot(graph, {}), read()), posed)
    cache.keep(surfaces)
    return surfaces, result


def rendered_snapshot() -> Snapshot:
    surfaces, _ = as_rendered(lambda: None)
    return surfaces
