"""Which properties have keyframes."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import AnimData, FCurve, Object
from bpy_extras import anim_utils


def has_action(obj: Object) -> bool:
    return obj.animation_data is not None and obj.animation_data.action is not None


def is_keyframed(obj: Object, path: str) -> bool:
    """Tracks in the NLA editor count as keying everything."""
    animation = obj.animation_data
    if animation is None:
        return False
    return bool(animation.nla_tracks) or any(curve.data_path == path for curve in curves_of(animation))


def curves_of(animation: AnimData) -> Iterable[FCurve]:
    if animation.action is None:
        return ()
    if bpy.app.version < (4, 5):  # later actions have a slot for each thing that they animate
        return animation.action.fcurves
    slots: Any = anim_utils  # the stubs give its functions no results
    channels = slots.action_get_channelbag_for_slot(animation.action, animation.action_slot)
    return () if channels is None else channels.fcurves
