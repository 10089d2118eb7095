"""Runs over a shot's frames, away from those that the board's corners were marked on."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..camera.lenses import Perspective
from ..jobs.errors import SightlineError
from ..jobs.work import Work
from ..numerics.arrays import Array, length
from .alignment import Sighting, align, mapped
from .follower import Follower
from .patches import Template, area, homography_of
from .pyramid import Pyramid

# A movie decodes only forward, so going back reads this many pixels ahead, at a byte each. More saves seeking.
_BLOCK_PIXELS = 128_000_000
_WHITE = 255
_FRAMES_TO_TURN = 6  # in fewer, a board is taken not to turn by 45° in the picture
_CLICK_PX = 3.0  # how far a corrected corner may lie from the template's, plus a hundredth of the board's size


class Key(NamedTuple):
    """A frame that the board's corners were marked on."""

    frame: int
    corners: Array


class Seen(NamedTuple):
    key: int  # the frame of the template that it was compared with
    homography: Array
    sighting: Sighting
    key_corners: Array  # in the first key's order, whatever order they were clicked in


class _Start(NamedTuple):
    template: Template
    homography: Array


@dataclass(frozen=True)
class Footage:
    count: int
    size: tuple[int, int]
    gray: Callable[[int], Array]  # a frame from 1 to `count`, with values from 0 to 1


def follow(footage: Footage, keys: Sequence[Key], lens: Perspective, aspect: float) -> Work[dict[int, Seen]]:
    """By frame; those on which the board was lost are missing.

    The first key is followed both ways. Each other is a correction, which takes over from its frame outward.
    """
    first, *corrections = keys
    seen: dict[int, Seen] = {}
    picture = Pyramid(footage.gray(first.frame))
    template = _checked(Template(frame=first.frame, corners=first.corners, picture=picture, lens=lens, aspect=aspect))
    templates: dict[int, Template] = {}
    done = 0
    for direction, end in ((1, footage.count + 1), (-1, 0)):
        ahead = [key for key in corrections if (key.frame - first.frame) * direction > 0]
        ahead = sorted(ahead, key=lambda key: key.frame)[::direction]
        stops = [*(key.frame for key in ahead), end]
        for key, stop in zip([first, *ahead], stops):
            start = _Start(template, np.eye(3))
            if key is not first:
                start = _corrected(template, key, footage, _just_before(key.frame, direction, seen, templates))
            outward = range(key.frame, stop, direction)
            for _ in _run(footage, outward, start, seen):
                done += 1
                yield min(done / (footage.count * 2), 1)
            templates[start.template.frame] = start.template
        for gap, start in _gaps(range(first.frame, end, direction), seen, templates):
            for _ in _run(footage, gap, start, seen, until_lost=True):
                yield min(done / (footage.count * 2), 1)
    return seen


def _gaps(frames: range, seen: dict[int, Seen], templates: dict[int, Template]) -> list[tuple[range, _Start]]:
    """Each run of lost frames, backward from where the board was found again, which is often later than it returned."""
    found = [frame for frame in frames if frame in seen]
    return [
        (range(after - frames.step, before, -frames.step), _Start(templates[seen[after].key], seen[after].homography))
        for before, after in itertools.pairwise(found)
        if abs(after - before) > 1
    ]


def _checked(template: Template) -> Template:
    if not template.scales:
        raise SightlineError(
            f"On frame {template.frame}, the board is too small or too plain to follow: "
            "mark a larger one, with a pattern or clear edges"
        )
    return template


def _just_before(frame: int, direction: int, seen: dict[int, Seen], templates: dict[int, Template]) -> Array | None:
    """The board's corners when it was last seen, free of distortion, unless it may have turned around since."""
    for back in range(1, _FRAMES_TO_TURN + 1):
        if last := seen.get(frame - back * direction):
            return mapped(last.homography, templates[last.key].straight_corners)
    return None


def _corrected(template: Template, key: Key, footage: Footage, just_before: Array | None) -> _Start:
    """The first template goes on if it is found where the user says, since clicks are less exact than it is.

    Nobody remembers which corner was A. So the board's pattern decides that, and then where it was just before.
    """
    picture = Pyramid(footage.gray(key.frame))
    orders = [np.roll(key.corners, shift, axis=0) for shift in range(4)]
    if just_before is not None:
        outward = just_before - just_before.mean(axis=0)
        orders.sort(key=lambda corners: -(template.lens.undistort(corners) * outward).sum())
    for corners in orders:
        if (homography := _found_at(corners, template, picture)) is not None:
            return _Start(template, homography)
    return _Start(_checked(replace(template, frame=key.frame, corners=orders[0], picture=picture)), np.eye(3))


def _found_at(corners: Array, template: Template, picture: Pyramid) -> Array | None:
    clicked = template.lens.undistort(corners)
    found = align(template, picture, homography_of(template.straight_corners, clicked))
    if found is None or not found.convinces:
        return None
    off = length(mapped(found.homography, template.straight_corners) - clicked).max()
    return found.homography if off < _CLICK_PX + math.sqrt(area(clicked)) / 100 else None


def _run(
    footage: Footage, frames: range, start: _Start, seen: dict[int, Seen], *, until_lost: bool = False
) -> Work[None]:
    """It pauses twice for each frame: when that is read, and when it is followed."""
    template = start.template
    follower = Follower(template, start.homography)
    per_block = 1 if frames.step > 0 else max(_BLOCK_PIXELS // math.prod(footage.size), 1)
    for first in range(0, len(frames), per_block):
        block = frames[first : first + per_block]
        pictures = {}
        for frame in sorted(block):
            gray = footage.gray(frame)
            pictures[frame] = gray if len(block) == 1 else (gray * _WHITE + 0.5).astype(np.uint8)
            yield 0
        for frame in block:
            gray = pictures.pop(frame)
            found = follower.find(Pyramid(gray if len(block) == 1 else gray / np.float32(_WHITE)))
            if found is not None:
                seen[frame] = Seen(template.frame, found.homography, found.sighting(template), template.corners)
            elif until_lost:
                return
            yield 0
