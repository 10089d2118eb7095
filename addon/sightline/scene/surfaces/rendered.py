"""The surfaces as a render has them: from the viewport where that is known to agree, and else from a render."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from bpy.types import Object

from ..objects import is_placed
from ..rendering import check_no_render_job
from . import cache
from .reading import take_snapshot
from .render_graph import in_render_graph
from .snapshot import Snapshot

_Result = TypeVar("_Result")


@dataclass
class _ForPicking:
    revision: int = -1
    was_used: bool = False  # since the last marker was added


_picking = _ForPicking()


def viewport_will_do(posed: Sequence[Object] = ()) -> bool:
    return cache.viewport_agrees() and all(map(is_placed, posed))


def as_rendered(read: Callable[[], _Result], posed: Sequence[Object] = ()) -> tuple[Snapshot, _Result]:
    """Also what `read` returns, which finds the `posed` objects where a render puts them."""
    check_no_render_job("read the scene")
    if viewport_will_do(posed):
        surfaces, result = cache.snapshot(), read()
    else:
        surfaces, result = in_render_graph(lambda graph: (take_snapshot(graph, {}), read()), posed)
    cache.keep(surfaces)
    _picking.revision = cache.revision()
    return surfaces, result


def rendered_snapshot() -> Snapshot:
    surfaces, _ = as_rendered(lambda: None)
    return surfaces


def snapshot_for_picking() -> Snapshot:
    """Picks come in loops, so it is kept until anything changes. It may lack the newest markers, which picks pass."""
    _picking.was_used = True
    is_current = _picking.revision == cache.revision()
    return (cache.kept() if is_current else None) or rendered_snapshot()


@contextmanager
def only_markers_change() -> Iterator[None]:
    """Between two picks, spares the second from reading the scene again."""
    is_worth_keeping = _picking.was_used and _picking.revision == cache.revision()
    _picking.was_used = False
    yield
    if is_worth_keeping:
        _picking.revision = cache.revision()
