"""What the requests of all jobs that look from one object share."""

import reprlib
from dataclasses import dataclass
from typing import Any, Self

from bpy.types import Object

from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, optional
from ..core.visibility.cone import Cone
from ..scene import settings
from ..scene.objects import checked_object, checked_objects
from ..scene.sight.observers import Viewpoint, sees_through, stored_cone


def checked_observer(value: Any, label: str = "The observer") -> Object:
    if value is None:
        raise SightlineError("There is no observer: add a camera to the scene, or choose an object to look from")
    return checked_object(value, label)


def object_tuple(value: Any, label: str) -> tuple[Object, ...]:
    return tuple(checked_objects(value, label))


def _checked_cone(value: Any, label: str) -> Cone:
    if not isinstance(value, Cone):
        raise SightlineError(f"{label} must be an api.Cone(angle_deg, radius), not {reprlib.repr(value)}")
    return value


@dataclass(frozen=True, kw_only=True)
class ObserverRequest:
    observer: Checked[Object] = Checked(checked_observer, "The observer")
    cone: Checked[Cone | None] = optional(_checked_cone, "The cone")
    obstacles: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The obstacles")
    see_through: Checked[bool] = flag()
    ignore: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The ignored objects")

    def __post_init__(self) -> None:
        if self.cone is None and self.observer.type != "CAMERA":
            raise SightlineError(f'"{self.observer.name}" is not a camera, so it needs a cone to look through')

    @classmethod
    def from_settings(cls, observer: Object | None) -> Self:
        """Filled in from the observer's own settings, which the sidebar shows."""
        return cls(**cls._stored_fields(checked_observer(observer)))

    @classmethod
    def _stored_fields(cls, observer: Object) -> dict[str, Any]:
        stored = settings.observer(observer)
        return {
            "observer": observer,
            "cone": stored_cone(observer),
            "obstacles": stored.obstacles,
            "see_through": sees_through(observer),
            "ignore": stored.ignore,
        }

    @property
    def viewpoint(self) -> Viewpoint:
        """Read the shared fields through this: on a subclass, mypy takes each of them for any object."""
        return Viewpoint(
            self.observer, self.cone, self.obstacles, see_through=self.see_through, ignore=self.ignore or ()
        )
