"""A photo match: one record on a camera, and all that is derived from the two.

The record says where the camera stands among its marks. The camera object says where it stands in the world, and
what lens it has now. Nothing that follows from those is stored, so edits by hand mean this:

- Moving, turning or parenting the camera moves the whole match: its ground, its objects and its measurements.
- Known points say where on the site it belongs, so a match that has them says when it stands elsewhere.
- Its scale means nothing, as to Blender's own projection.
- Changing its lens changes every pick, measurement and export alike, and the match says that it has left its marks.
- Footage has a pose for each frame, and only a parent moves it. Where its keyframes were changed, it says so.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Image, Object, Scene

from ...core.calibration.ground import MarkedGround, ground_of
from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.photo_marks import mark_names
from ...core.calibration.shot.frame_errors import frame_covariance
from ...core.camera.lenses import Perspective
from ...core.camera.model import FLIP, Camera, without_scale
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array, translation
from ...core.rays.plane import Plane
from .. import settings, site
from ..cameras import checked_camera, read_photo_lens
from ..footage import frames
from ..objects import as_array, check_editable, current_scene, world_matrix
from ..settings import first_version
from ..settings.photo import PhotoSettings
from ..settings.versions import FIRST_VERSION, newer_data_warnings, version_of
from . import match_warnings
from .rounding import ROUNDING, is_same_pose


@dataclass(frozen=True)
class Match:
    """It holds only the camera object, so it is never out of date."""

    object: Object
    at_frame: int | None = None  # of its footage; None for the scene's current one

    @classmethod
    def of(cls, obj: Object | None) -> "Match | None":
        if obj is None or obj.type != "CAMERA" or settings.role(obj) != "PHOTO":
            return None
        return cls(obj)

    @classmethod
    def solved(cls, obj: Object | None) -> "Match | None":
        match = cls.of(obj)
        return match if match is not None and match.record.is_solved else None

    @property
    def record(self) -> PhotoSettings:
        return settings.photo(self.object)

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.record.size
        return width, height

    @property
    def camera(self) -> Camera:
        """In the marks' coordinates, with the lens that it has now."""
        return Camera(self.pose, read_photo_lens(self.object), self.size)

    @property
    def pose(self) -> Array:
        """From view space to the marks' coordinates."""
        record = self.record
        return frames.pose_on(record, self.current_frame) if len(record.footage.frames) else record.exact_pose

    @property
    def is_footage(self) -> bool:
        return self.record.footage.count > 0

    @property
    def current_frame(self) -> int:
        return current_scene().frame_current if self.at_frame is None else self.at_frame

    def on_frame(self, frame: int) -> "Match":
        return Match(self.object, frame) if self.is_footage else self

    def shows_frame(self, frame: int) -> bool:
        """Whether what was marked on a frame is in the picture now."""
        return not self.is_footage or frame == self.current_frame

    def check_has_pose(self) -> None:
        if self.is_footage and (lost := frames.lost_warning(self.record, self.current_frame, self.object.name_full)):
            raise SightlineError(lost)

    @property
    def solved_lens(self) -> Perspective:
        """The lens that the marks gave."""
        return self.record.whole_solved_lens

    @property
    def covariance(self) -> Array:
        record = self.record
        covariance = as_array(record.covariance)
        board = self.board_corners
        if not self.is_footage or board is None:
            return covariance
        key = Camera(record.exact_pose, self.solved_lens, self.size)
        error_px = frames.error_on(record, self.current_frame)
        return frame_covariance(key, covariance, self.pose, board, error_px=error_px or 0)

    @property
    def board_corner(self) -> Array | None:
        """Corner C in `board_plane`, where a board was marked."""
        corner = as_array(self.record.board)
        return corner if corner.all() else None

    @property
    def board_corners(self) -> Array | None:
        """A, B, C and D, in the marks' coordinates."""
        corner = self.board_corner
        if corner is None:
            return None
        return self.board_plane.world(np.append(corner, 0) * [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])

    @property
    def board_plane(self) -> Plane:
        """In the marks' coordinates, from corner A with X along AB. Without a board it is the ground."""
        if self.board_corner is None:
            return self.ground.plane
        frame = self.record.exact_board_frame
        return Plane(frame) if frame.any() else Plane.level()

    @property
    def wall(self) -> Plane | None:
        """The board's plane, if that is upright."""
        plane = self.board_plane
        return plane if self.board_corner is not None and plane.normal[2] == 0 else None

    @property
    def plate(self) -> Image | None:
        """What a composite lays the render on."""
        return self.record.plate or self.record.backdrop

    @property
    def ground(self) -> MarkedGround:
        """In the marks' coordinates."""
        record = self.record
        frame = record.exact_ground
        if frame.any():
            return MarkedGround(Plane(frame), record.is_ground_guess)
        if self.board_corner is not None:
            return MarkedGround(Plane.level())
        outliers = self.outlier_names
        used = [mark for mark, name in zip(record.marks, self.mark_names) if name not in outliers]
        places = as_array([mark.exact_place for mark in used if mark.kind == "POINT"]).reshape(-1, 3)
        return ground_of(places, np.zeros(len(places), dtype=bool), is_on_map=False)

    @property
    def home(self) -> Array:
        """The frame that it has until it is moved."""
        record = self.record
        return translation(site.to_world(record.exact_origin)) if record.is_surveyed else np.eye(4)

    def frame(self, camera_matrix: Array | None = None) -> Array:
        """From the marks' coordinates to the world. Drawing gives the camera's matrix, as it may update nothing."""
        if camera_matrix is None:
            camera_matrix = world_matrix(self.object)
        if self.is_footage:
            return self._carried_by(camera_matrix)
        in_world = without_scale(camera_matrix) @ FLIP
        in_marks = self.record.exact_pose
        home = self.home
        if is_same_pose(in_world, home @ in_marks, ROUNDING):
            return home
        return np.asarray(in_world @ np.linalg.inv(in_marks))

    def _carried_by(self, camera_matrix: Array) -> Array:
        """Footage's keyframes are in the marks' coordinates, so only a parent or a constraint moves those."""
        obj = self.object
        if obj.parent is None and not obj.constraints:
            return np.eye(4)
        return np.asarray(camera_matrix @ np.linalg.pinv(as_array(obj.matrix_basis)))

    def ground_frame(self, camera_matrix: Array | None = None) -> Array:
        """From the ground's own coordinates to the world."""
        return np.asarray(self.frame(camera_matrix) @ self.ground.plane.frame)

    def is_moved(self, camera_matrix: Array | None = None) -> bool:
        return not np.array_equal(self.frame(camera_matrix), self.home)

    @property
    def first(self) -> "Match | None":
        """The photo into whose coordinates ties have brought this one."""
        return Match.solved(self.record.group.first)

    @property
    def stands_in_survey(self) -> bool:
        """Whether known points place it on the site: its own, or those of the photo that it is tied to."""
        first = self.first or self
        return first.record.is_surveyed and not first.is_moved()

    @property
    def has_left_marks(self) -> bool:
        """Whether the camera's lens is no longer the one that was solved."""
        try:
            lens = read_photo_lens(self.object)
        except SightlineError:  # it has been made a kind of camera that Sightline cannot read
            return True
        if not isinstance(lens, Perspective):
            return True
        solved = self.solved_lens.terms[:3]
        return not np.allclose(lens.terms[:3], solved, rtol=ROUNDING, atol=ROUNDING * max(self.size))

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return self.warnings_at(None)

    @property
    def doubts(self) -> tuple[Notice, ...]:
        """The warnings that bear on later results."""
        return tuple(
            warning for warning in self.warnings if warning.code not in (Code.SITE_ORIGIN_SET, Code.LOST_FRAMES)
        )

    def warnings_at(self, camera_matrix: Array | None) -> tuple[Notice, ...]:
        newer = newer_data_warnings([self.object])
        stored = self.stored_warnings
        if not self.record.is_solved:
            return (*newer, *stored)
        codes = {notice.code for notice in stored}
        of_place = [notice for notice in match_warnings.of_place(self, camera_matrix) if notice.code not in codes]
        return (*newer, *match_warnings.of_hand_edits(self, camera_matrix), *of_place, *stored)

    @property
    def stored_warnings(self) -> list[Notice]:
        """Those of the last solve."""
        record = self.record
        texts = record.warnings.splitlines()
        codes = [Code.of(code) for code in record.warning_codes.splitlines()]
        if len(codes) != len(texts):  # the first version wrote them
            codes = first_version.warning_codes(record)
        return [Notice(text, code, [self.object.name_full]) for text, code in zip(texts, codes)]

    @property
    def ground_warnings(self) -> tuple[Notice, ...]:
        """For the results that rest on the ground."""
        return match_warnings.of_ground(self)

    @property
    def mark_ids(self) -> list[int]:
        """A mark that has no id yet reads as the one that it will be given."""
        last = self.record.last_mark_id
        ids = []
        for mark in self.record.marks:
            if not mark.id:
                last += 1
            ids.append(mark.id or last)
        return ids

    @property
    def mark_names(self) -> list[str]:
        # A kind from a newer Sightline reads as an empty string.
        marks = self.record.marks
        numbered = mark_names(MARK_KINDS.get(mark.kind, MARK_KINDS["POINT"]) for mark in marks)
        return [mark.name or name for mark, name in zip(marks, numbered)]

    @property
    def outlier_names(self) -> list[str]:
        if version_of(self.object) == FIRST_VERSION:
            return first_version.outlier_names(self.record, self.mark_names)
        return [name for name, mark in zip(self.mark_names, self.record.marks) if mark.is_outlier]

    def check_editable(self) -> None:
        if self.object.override_library is not None:
            raise SightlineError(f'The marks of "{self.object.name}" cannot be overridden: make it local first')
        check_editable(self.object)
        if self.object.data is not None:
            check_editable(self.object.data)


def scene_matches(scene: Scene) -> list[Match]:
    return [match for obj in scene.objects if (match := Match.of(obj))]


def checked_match(value: Any, label: str = "The camera") -> Match:
    """Takes a camera object, or its match."""
    obj = checked_camera(value.object if isinstance(value, Match) else value, label)
    match = value if isinstance(value, Match) else Match.of(obj)
    if match is None:
        raise SightlineError(f'The camera "{obj.name}" has no solved photo: use Match Photo first')
    return match


def checked_solved(value: Any, label: str = "The camera") -> Match:
    match = checked_match(value, label)
    if not match.record.is_solved:
        raise SightlineError(f'The camera "{match.object.name}" has no solved photo: mark it until it is solved')
    return match
