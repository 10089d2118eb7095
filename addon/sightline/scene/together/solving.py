"""Solves a plan, and stores it in its photos' records."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.calibration.lens_options import LensModel, LensOptions
from ...core.calibration.together.member import Member
from ...core.calibration.together.solve import Joined, solve_together
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import some_of
from ...core.jobs.work import Work, finish, step
from ...core.numerics.arrays import Array
from ..objects import ancestors, is_editable
from ..photos import followers
from ..photos.calibrating import Calibrated, calibrated_as_stored
from ..photos.editing import begin_edit
from ..photos.marks import read_lens_options, untyped_warnings, write_lens_options
from ..photos.match import Match
from ..photos.placement import Placement
from ..photos.refreshing import is_in_use, refresh_backdrop
from ..photos.rounding import ROUNDING
from ..photos.storing import store_calibration, store_on_site, store_snap
from ..settings.changes import silently
from . import groups
from .ties import Plan


def solve_group(edited: Match, group: Sequence[Match]) -> None:
    """After an edit of one of its photos. Another that is read-only is left as it is."""
    plan = Plan([match for match in group if match == edited or is_editable(match.object)])
    plan.take_lens_from(edited)
    finish(solve_plan(plan, needed=[edited]))


def solve_plan(plan: Plan, *, needed: Sequence[Match], must_join: bool = False) -> Work[None]:
    """Nothing is changed unless the `needed` photos can be solved and, with `must_join`, placed by their ties.

    Any other whose own marks cannot be solved just now sits out.
    """
    for match in plan.photos:
        match.check_editable()
    lens = plan.shared_lens()
    alone: dict[Match, Calibrated] = {}
    members: dict[Match, Member] = {}
    for index, (match, tied) in enumerate(plan.photos.items()):
        try:
            options = lens if lens is not None and tied.shares_lens else read_lens_options(match)
            alone[match] = _alone(match, options)
        except SightlineError as error:
            if match in needed:
                raise SightlineError(f'"{match.object.name}": {error}' if must_join else str(error)) from None
            continue
        members[match] = Member(
            name=match.object.name_full,
            alone=alone[match].calibration,
            options=options,
            shares_lens=tied.shares_lens,
            home=match.record.exact_origin,
            ties=tied.pixels,
            ties_on_ground=frozenset(tied.on_ground),
        )
        yield index / len(plan.photos) / 2
    if must_join:
        _check_in_common([members[match] for match in needed], list(members.values()))
    results = yield from step(solve_together(list(members.values())), 1, 2)
    joined = dict(zip(members, results))
    if must_join:
        for match in needed:
            if obstacle := joined[match].obstacle:
                raise SightlineError(obstacle)
    matches = {member: match for match, member in members.items()}
    _store(plan, lens, matches, joined, alone)


def _alone(match: Match, options: LensOptions) -> Calibrated:
    """One photo may be too little for a lens that several tell. It then starts from a plainer one."""
    try:
        return calibrated_as_stored(match, options, may_reuse=True)
    except SightlineError:
        if options.model != LensModel.FREE:
            raise
        return calibrated_as_stored(match, replace(options, model=LensModel.CENTERED), may_reuse=True)


def _links_of(member: Member) -> set[object]:
    """What it may have in common with another photo: its ties, its known points and its lens."""
    places = member.alone.marks.evidence.points
    surveyed = (places[places.any(axis=1)] + member.home).round(6)
    links: set[object] = {*member.ties, *map(tuple, surveyed.tolist())}
    if member.shares_lens:
        links.add("lens")
    return links


def _check_in_common(asked: Sequence[Member], members: Sequence[Member]) -> None:
    waiting = {member: _links_of(member) for member in members}
    reached = waiting.pop(asked[0])
    while linked := [member for member, own in waiting.items() if not own.isdisjoint(reached)]:
        reached.update(*(waiting.pop(member) for member in linked))
    if apart := [f'"{member.name}"' for member in asked if member in waiting]:
        have = "has" if len(apart) == 1 else "have"
        raise SightlineError(
            f'{some_of(apart)} {have} nothing in common with "{asked[0].name}": add ties, or turn on Same Lens'
        )


@silently()
def _store(
    plan: Plan,
    lens: LensOptions | None,
    matches: Mapping[Member, Match],
    joined: Mapping[Match, Joined],
    alone: Mapping[Match, Calibrated],
) -> None:
    for match in plan.photos:
        begin_edit(match)
    plan.store()
    if lens is not None:
        for match in plan.sharing:
            write_lens_options(match, lens)

    solve = secrets.token_hex(8)
    frames: dict[Match, Array] = {}
    for match, one in joined.items():  # a first photo comes before those that it places
        first = matches[one.first]
        store_snap(match, alone[match])
        _store_in_group(match, one, solve)
        match.record.group.first = None if first == match else first.object
        if first == match:
            store_on_site(match, Placement.of(match), one.calibration, untyped_warnings(match))
            frames[match] = match.frame()
        else:
            frames[match] = frames[first] @ one.to_first
            store_calibration(match, _placement(match, frames[match]), one.calibration, untyped_warnings(match))
    _put_children_back(frames)
    for match in joined:
        is_apart = not (plan.photos[match].pixels or plan.photos[match].shares_lens)
        if is_apart or is_in_use(match):
            refresh_backdrop(match)
        if is_apart:
            groups.leave(match)


def _store_in_group(match: Match, joined: Joined, solve: str) -> None:
    group = match.record.group
    group.exact_to_first = joined.to_first
    group.solve = solve
    groups.write_errors(match, joined.errors)
    for tie in group.ties:
        tie.error = joined.tie_errors_px.get(tie.number, -1)
        tie.is_outlier = tie.number in joined.wrong_ties


def _placement(match: Match, frame: Array) -> Placement:
    is_at_home = np.allclose(frame, match.home, rtol=0, atol=ROUNDING / 10)
    return replace(Placement.of(match), frame=None if is_at_home else frame)


def _put_children_back(frames: Mapping[Match, Array]) -> None:
    """A camera that rides on another of the group has moved with that one."""
    children = [match for match in frames if match.object.parent]
    for match in sorted(children, key=lambda match: len(ancestors(match.object))):
        _placement(match, frames[match]).put_camera(match.record.exact_pose)
        followers.catch_up(match)
