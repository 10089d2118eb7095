"""A group is the matches of a scene that carry one key. No list of them is stored, so any can be deleted."""

import base64
from collections.abc import Sequence

import bpy
import numpy as np

from ...core.camera.batch import LENS_TERMS
from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array
from ..objects import current_scene, is_editable
from ..photos.match import Match, scene_matches
from ..settings.changes import silently


def group_of(match: Match) -> list[Match]:
    """In order, with `match` among them. Of a camera and its copy, the older belongs."""
    key = match.record.group.key
    if not key:
        return [match]
    keyed = [other for other in scene_matches(current_scene()) if other.record.group.key == key]
    newest_first = sorted(keyed, key=lambda other: -other.object.session_uid)
    by_rank = {other.record.group.rank: other for other in newest_first}
    group = [by_rank[rank] for rank in sorted(by_rank)]
    return group if match in group else [match]


def placed_together(match: Match) -> list[Match]:
    """The photos of its group that ties have brought into the same coordinates, with itself."""
    first = match.record.group.first or match.object
    return [other for other in group_of(match) if (other.record.group.first or other.object) == first]


def tie_warnings(match: Match) -> list[Notice]:
    """Why ties wait or were left out, in any photo of its group. Each names its photo."""
    warnings = []
    for other in group_of(match):
        for warning in other.stored_warnings:
            if warning.code == Code.NOT_JOINED:
                warnings.append(warning)
            elif warning.code == Code.WRONG_TIE:
                warnings.append(Notice(f'In "{other.object.name}": {warning}', warning.code, warning.objects))
    return warnings


def with_their_groups(matches: Sequence[Match]) -> list[Match]:
    """The given ones first."""
    found = dict.fromkeys(matches)
    grouped: set[Match] = set()
    for match in matches:
        if match not in grouped:
            group = group_of(match)
            grouped.update(group)
            found |= dict.fromkeys(group)
    return list(found)


def oldest_first(matches: Sequence[Match]) -> list[Match]:
    """The order in which clicked ties join photos: a survey leads, then a group's own order, then the scene's."""
    in_scene = scene_matches(current_scene())

    def precedence(match: Match) -> tuple[bool, bool, int, int]:
        group = match.record.group
        leads = match.record.is_surveyed and group.first is None
        return (not leads, not group.key, group.rank if group.key else 0, in_scene.index(match))

    return sorted(matches, key=precedence)


def drop_copies() -> None:
    """Before a file is saved, since nothing in it says which of two cameras is the older."""
    for scene in bpy.data.scenes:
        oldest: dict[tuple[str, int], Match] = {}
        for match in sorted(scene_matches(scene), key=lambda match: match.object.session_uid):
            group = match.record.group
            if group.key and oldest.setdefault((group.key, group.rank), match) != match and is_editable(match.object):
                leave(match)


@silently()
def leave(match: Match) -> None:
    """It stays where it stands."""
    group = match.record.group
    group.key = group.solve = group.errors = ""
    group.shares_lens = False
    group.first = None
    group.ties.clear()


def write_errors(match: Match, errors: Array) -> None:
    match.record.group.errors = base64.b64encode(errors.astype("<f4").tobytes()).decode()


def read_errors(match: Match) -> Array:
    stored = base64.b64decode(match.record.group.errors)
    return np.frombuffer(stored, "<f4").reshape(LENS_TERMS.stop, -1).astype(np.float64)
