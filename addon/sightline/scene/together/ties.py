"""The ties and the lenses of some photos, as plain values that can be changed and solved before any is stored."""

import math
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...core.calibration.lens_options import LensModel, LensOptions
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ..photos.marks import read_lens_options
from ..photos.match import Match
from ..settings.changes import silently
from .groups import group_of

_SAME_CLICK_PX = 0.01
_SAME_FOCAL = 1e-3
_Value = TypeVar("_Value")


@dataclass
class Tied:
    """One photo's part in a plan."""

    pixels: dict[int, Array] = field(default_factory=dict)  # by the tie's number
    on_ground: set[int] = field(default_factory=set)
    shares_lens: bool = False


class Plan:
    def __init__(self, matches: Sequence[Match]) -> None:
        """The matches come with their groups. Ties keep their numbers, but for those of a second group."""
        limits.check(len(matches), limits.PHOTOS_TOGETHER, "photos", "solve fewer together")
        self.photos = {match: Tied() for match in matches}
        self._lens_giver: Match | None = None
        self._last_number = 0
        self._key = ""
        unread = list(matches)
        while unread:
            group = group_of(unread[0])
            self._read([match for match in group if match in self.photos])
            unread = [match for match in unread if match not in group]

    def _read(self, group: list[Match]) -> None:
        if len(group) > 1:  # or else it may be a copy, whose key is another group's
            self._key = self._key or group[0].record.group.key
        shift = self._last_number
        for match in group:
            tied = self.photos[match]
            tied.shares_lens = match.record.group.shares_lens
            for stored in match.record.group.ties:
                number = stored.number + shift
                tied.pixels[number] = stored.exact_start
                if stored.is_on_ground:
                    tied.on_ground.add(number)
                self._last_number = max(self._last_number, number)

    def add_ties(self, ties: Iterable[Mapping[Match, Array]]) -> list[int]:
        """Returns their numbers. One that has a click of a stored tie is that tie, so running again adds nothing."""
        stored = {
            (match, *_rounded(pixel)): number
            for match, tied in self.photos.items()
            for number, pixel in tied.pixels.items()
        }
        numbers: dict[int, None] = {}
        for clicks in ties:
            same = (stored.get((match, *_rounded(pixel))) for match, pixel in clicks.items())
            number = next((number for number in same if number and number not in numbers), self._last_number + 1)
            self._last_number = max(self._last_number, number)
            numbers[number] = None
            for match, pixel in clicks.items():
                self.photos[match].pixels[number] = pixel
        limits.check(len(self.numbers), limits.TIES, "ties", "keep a well-spread selection")
        return list(numbers)

    def remove_tie(self, number: int, matches: Iterable[Match]) -> None:
        for match in matches:
            self.photos[match].pixels.pop(number, None)
            self.photos[match].on_ground.discard(number)

    @property
    def numbers(self) -> Counter[int]:
        """How many photos show each tie."""
        return Counter(number for tied in self.photos.values() for number in tied.pixels)

    def share_lens(self, matches: Sequence[Match], is_shared: bool) -> None:
        for match in matches:
            self.photos[match].shares_lens = is_shared

    def take_lens_from(self, match: Match) -> None:
        """Its lens settings were the last to be edited, so they hold for all that share its lens."""
        self._lens_giver = match if self.photos[match].shares_lens else None

    @property
    def sharing(self) -> list[Match]:
        return [match for match, tied in self.photos.items() if tied.shares_lens]

    def shared_lens(self) -> LensOptions | None:
        """What any of its photos knows of it, and all that any would solve."""
        if not (sharing := self.sharing):
            return None
        first = sharing[0]
        for other in sharing:
            if other.size != first.size:
                raise SightlineError(
                    f'"{first.object.name}" is {first.size[0]} × {first.size[1]} and "{other.object.name}" is '
                    f"{other.size[0]} × {other.size[1]}, so they cannot share a lens: turn off Same Lens"
                )
        if self._lens_giver is not None:
            return read_lens_options(self._lens_giver)
        return _merged({match.object.name: read_lens_options(match) for match in sharing})

    @silently()
    def store(self) -> None:
        key = self._key or secrets.token_hex(8)
        for rank, (match, tied) in enumerate(self.photos.items()):
            group = match.record.group
            group.key = key
            group.rank = rank
            group.shares_lens = tied.shares_lens
            group.ties.clear()
            for number, pixel in sorted(tied.pixels.items()):
                stored = group.ties.add()
                stored.number = number
                stored.exact_start = pixel
                stored.is_on_ground = number in tied.on_ground


def _rounded(pixel: Array) -> tuple[int, ...]:
    return tuple(round(value / _SAME_CLICK_PX) for value in pixel.tolist())


def _merged(by_name: Mapping[str, LensOptions]) -> LensOptions:
    every = list(by_name.values())
    held = {name: options.held_focal for name, options in by_name.items() if options.held_focal is not None}
    if held and not math.isclose(min(held.values()), max(held.values()), rel_tol=_SAME_FOCAL):
        shortest, *_, longest = sorted(held, key=held.__getitem__)
        raise SightlineError(
            f'"{shortest}" and "{longest}" are locked to different focal lengths, so they cannot share a lens: '
            "unlock one, or turn off Same Lens"
        )
    models = {options.model for options in every}
    return replace(
        every[0],
        model=models.pop() if len(models) == 1 else LensModel.FREE,
        solve_distortion=any(options.solve_distortion for options in every),
        focal_px=_first(options.focal_px for options in every),
        principal_point=_first(options.principal_point for options in every),
        known=_first(options.known for options in every),
        exif_focal_px=_first(options.exif_focal_px for options in every),
    )


def _first(values: Iterable[_Value | None]) -> _Value | None:
    return next(filter(None, values), None)
