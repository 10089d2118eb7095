"""Lets features react to their settings, without the settings importing the features."""

import atexit
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, TypeAlias, TypeVar

from bpy.types import Context, bpy_struct

from .versions import is_newer


class Topic(Enum):
    """What a setting bears on."""

    MATCH = auto()
    BOARD_PLANE = auto()
    FOCAL_LOCK = auto()
    PRINCIPAL_POINT_LOCK = auto()
    MARKER_LOOK = auto()
    MARKER_SIZING = auto()
    MARKER_GROUND = auto()
    MARKER_MARGIN = auto()
    OBSERVER = auto()
    CHOSEN_OBSERVER = auto()
    VIEW_AREA = auto()
    GUARDS = auto()
    HEAT_MAP = auto()
    SIGHTING_ROW = auto()
    FRAME_ROW = auto()
    GUARD_ROW = auto()


Reaction: TypeAlias = Callable[[Any], None]
_Reacting = TypeVar("_Reacting", bound=Reaction)

_reactions: defaultdict[Topic, list[Reaction]] = defaultdict(list)
_is_silent = ContextVar("is_silent", default=False)

# Blender never lets go of a property's callbacks. If they lead to the bpy module, the 4.2 wheel crashes at exit.
atexit.register(_reactions.clear)


def announce(topic: Topic) -> Callable[[bpy_struct, Context], None]:
    """An `update` callback that passes the property's owner to the topic's reactions."""

    def update(group: bpy_struct, _context: Context) -> None:
        owner = group.id_data
        if not _is_silent.get() and owner is not None and not is_newer(owner):
            with silently():
                for reaction in _reactions[topic]:
                    reaction(owner)

    return update


def reacts_to(topic: Topic) -> Callable[[_Reacting], _Reacting]:
    def subscribe(reaction: _Reacting) -> _Reacting:
        _reactions[topic].append(reaction)
        return reaction

    return subscribe


@contextmanager
def silently() -> Iterator[None]:
    token = _is_silent.set(True)
    try:
        yield
    finally:
        _is_silent.reset(token)
