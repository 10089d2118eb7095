"""Cameras from photos, and cameras and lenses as files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from bpy.types import Image, Object

from ..core.calibration.given_marks import checked_marks
from ..core.calibration.lens_options import DEFAULT_LENS_MODEL, FULL_FRAME_MM, LensModel, LensOptions
from ..core.calibration.photo_marks import BoardPlane, PhotoMarks
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.numerics.arrays import Array, Pixel, Vector, as_pixel
from ..formats.files import FilePath
from ..formats.lens_file import read_lens
from ..formats.units import Unit, checked_unit
from ..scene import lifetime, site
from ..scene.cameras import checked_camera
from ..scene.objects import file_path, view_layer
from ..scene.photos import choosing, exchange, known_points, solving, source
from ..scene.photos.match import Match, checked_match
from ..scene.photos.solution import Solution, solution_of


@dataclass(frozen=True, kw_only=True)
class PhotoRequest:
    """A photo, and what is known of its lens."""

    photo: Checked[Path | Image] = Checked(source.checked_source, "The photo")
    focal_px: Checked[float | None] = optional(inputs.positive, "The focal length")
    focal_mm: Checked[float | None] = optional(inputs.positive, "The focal length in millimeters")
    sensor: Checked[float | None] = optional(inputs.positive, "The sensor's size")
    distortion: Checked[bool] = flag()

    def __post_init__(self) -> None:
        if self.focal_px is not None and self.focal_mm is not None:
            raise SightlineError("The focal length was given twice: give it in pixels or in millimeters")
        if self.sensor is not None and self.sensor < 1:
            raise SightlineError(f"The sensor's size must be its long side in millimeters, not {self.sensor:g}")

    def opened(self) -> AbstractContextManager[source.Photo]:
        return source.opened(self.photo)

    @property
    def sensor_mm(self) -> float:
        return self.sensor or FULL_FRAME_MM

    def lens_options(self, photo: source.Photo) -> LensOptions:
        focal_px = self.focal_px
        if self.focal_mm is not None:
            focal_px = self.focal_mm / self.sensor_mm * max(photo.size)
        return LensOptions(
            size=photo.size, focal_px=focal_px, solve_distortion=self.distortion, exif_focal_px=photo.exif_focal_px
        )


@dataclass(frozen=True, kw_only=True)
class SolveRequest(PhotoRequest):
    marks: PhotoMarks  # from `checked_marks`, with the scene's site origin
    lens: Checked[LensModel] = Checked(one_of(LensModel), "The lens", default=DEFAULT_LENS_MODEL)
    principal_point: Checked[Array | None] = optional(inputs.pixel, "The principal point")
    known_lens: Checked[Path | None] = optional(file_path, "The known lens")
    snap: Checked[bool] = flag()
    warnings: tuple[Notice, ...] = ()  # from reading the marks

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.known_lens is not None and (self.focal_px or self.focal_mm or self.principal_point is not None):
            raise SightlineError("A known lens has its own focal length and principal point: give it alone")
        if self.snap and self.marks.corners is None and not len(self.marks.evidence.segments):
            raise SightlineError("Snap traces a board's sides, or lines: give its four corners, or turn snap off")


class GivenPoints(NamedTuple):
    """Known points as `checked_marks` takes them."""

    pairs: Any
    names: Sequence[str] = ()
    warnings: tuple[Notice, ...] = ()

    @classmethod
    def of_table(cls, path: FilePath, pixels: Mapping[str, Pixel]) -> "GivenPoints":
        table = known_points.read_points(file_path(path, "The points"), pixels)
        shown = [row for row in table.rows if row.pixel is not None]
        if not shown:
            raise SightlineError(f'No point of "{Path(path).name}" has a pixel: add the columns pixel_x and pixel_y')
        unclicked = known_points.unclicked_warnings([row for row in table.rows if row.pixel is None], "give it one")
        pairs = [(row.pixel, row.location) for row in shown]
        return cls(pairs, [row.name for row in shown], (*table.warnings, *unclicked))


def run_solve(request: SolveRequest) -> Solution:
    known = None if request.known_lens is None else read_lens(request.known_lens)
    with request.opened() as photo:
        known = known and known.for_photo(photo.size)
        options = replace(
            request.lens_options(photo),
            model=request.lens,
            principal_point=None if request.principal_point is None else as_pixel(request.principal_point),
            known=None if known is None else known.lens,
        )
        warnings = request.warnings if known is None else (*request.warnings, *known.warnings)
        match = solving.solve_photo(
            photo, request.marks, options, snap=request.snap, sensor_mm=request.sensor_mm, warnings=warnings
        )
    return updated_solution(match)


@lifetime.registered
def solve_camera(
    photo: FilePath | Image,
    corners: Sequence[Vector] | Array | None = None,
    size: Sequence[float | None] | None = None,
    *,
    lines: Mapping[str, Iterable[Sequence[Vector] | Array]] | None = None,
    points: Iterable[tuple[Vector, Vector]] | FilePath | None = None,
    lens: str = SolveRequest.lens,
    focal_px: float | None = None,
    distortion: bool = False,
    snap: bool = False,
    origin: Vector | None = None,
    known_length: tuple[Vector, Vector, float] | tuple[Vector, Vector, float, str] | None = None,
    principal_point: Vector | None = None,
    known_lens: FilePath | None = None,
    board: str = BoardPlane.FLOOR,
    known_height: tuple[Vector, Vector, float] | None = None,
    camera_height: float | None = None,
    focal_mm: float | None = None,
    sensor: float | None = None,
) -> Solution:
    """A new camera that matches a photo, made the scene's. The render takes the photo's size.

    Without a board, `origin` is the pixel of the world's origin, and `known_length` is two pixels on the
    ground and the length between them. `known_lens` is a calibration or a camera file, whose lens is held fixed.
    `points` are pixels with their places on the site, or a table of them.

    With `board="wall"`, AB is the board's lower side, and `origin` a pixel where that wall meets the floor.
    `known_height` is a foot on the ground, its top and its height. `camera_height` gives the scale if no mark does.
    `focal_mm` is for a sensor whose long side is `sensor` millimeters, or else 36.
    """
    given = GivenPoints.of_table(points, {}) if isinstance(points, str | os.PathLike) else GivenPoints(points)
    marks = checked_marks(
        corners,
        size,
        lines=lines,
        points=given.pairs,
        point_names=given.names,
        origin=origin,
        known_length=known_length,
        board=board,
        known_height=known_height,
        camera_height=camera_height,
        site_origin=site.origin(),
    )
    request = SolveRequest(
        photo=photo,
        marks=marks,
        lens=lens,
        focal_px=focal_px,
        focal_mm=focal_mm,
        sensor=sensor,
        principal_point=principal_point,
        known_lens=known_lens,
        distortion=distortion,
        snap=snap,
        warnings=given.warnings,
    )
    return run_solve(request)


@dataclass(frozen=True, kw_only=True)
class OpenPhotoRequest:
    photo: Checked[Path | Image] = Checked(source.checked_source, "The photo")


def run_open_photo(request: OpenPhotoRequest) -> Match:
    """An unsolved camera with the photo behind it, ready to be marked."""
    with source.opened(request.photo) as photo:
        return solving.add_match(photo)


@dataclass(frozen=True, kw_only=True)
class FspyRequest:
    path: Checked[Path] = Checked(file_path, "The project")
    unit: Checked[Unit | None] = optional(checked_unit, "The unit")


def run_import_fspy(request: FspyRequest) -> Solution:
    return updated_solution(exchange.import_fspy(request.path, request.unit))


@lifetime.registered
def import_fspy(path: FilePath, *, unit: str | None = None) -> Solution:
    """The camera of an fSpy project or of its JSON export, made the scene's. The render takes its size.

    `unit` is that of the file's lengths, such as "centimeters" or "cm". The JSON export does not give one.
    """
    return run_import_fspy(FspyRequest(path=path, unit=unit))


def updated_solution(match: Match) -> Solution:
    view_layer().update()  # so that the camera's matrix_world can be read at once
    return solution_of(match)


@dataclass(frozen=True, kw_only=True)
class UsePhotoRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")


def run_use_photo(request: UsePhotoRequest) -> None:
    choosing.use_photo(request.camera)


@lifetime.registered
def use_photo(camera: Object) -> None:
    """Make a camera the scene's, and give the render the size of its photo."""
    run_use_photo(UsePhotoRequest(camera=camera))


@dataclass(frozen=True, kw_only=True)
class CameraExportRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")
    path: Checked[Path] = Checked(file_path, "The file")


def run_camera_export(request: CameraExportRequest) -> None:
    exchange.export_camera(request.camera, request.path)


@lifetime.registered
def export_camera(camera: Object, path: FilePath) -> None:
    """As JSON in OpenCV's terms, with the board's homography and, for a level camera, the perspective field."""
    run_camera_export(CameraExportRequest(camera=camera, path=path))


@dataclass(frozen=True, kw_only=True)
class LensImportRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    path: Checked[Path] = Checked(file_path, "The lens")


def run_lens_import(request: LensImportRequest) -> tuple[Notice, ...]:
    return exchange.import_lens(request.camera, request.path)
