"""The options of the commands that look."""

import argparse

from ..core.coverage.bands import DEFAULT_COLOR_BY, DORI, ColorBy
from ..core.coverage.cells import DEFAULT_CELL_SIZE
from ..core.coverage.survey import DEFAULT_HEIGHT, WATCHED_HEIGHT
from ..core.visibility.verdicts import DEFAULT_TEST, VisibilityTest
from ..formats.datasets.frames import DEFAULT_MIN_PIXELS, DatasetFormat
from ..formats.visibility_report import ReportFormat
from .shared_arguments import csv_options, in_scene, site_origin, words
from .values import frame_range


def _observing(parser: argparse.ArgumentParser) -> None:
    in_scene(parser)
    parser.add_argument("--cone", nargs=2, type=float, metavar=("ANGLE", "RADIUS"), help="in place of the frustum")
    parser.add_argument("--flat", action="store_true", help="the cone ignores height")
    parser.add_argument("--eye-height", type=float, metavar="H", help="of the cone, above the observer's origin")
    _blocking(parser)


def _blocking(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--obstacles", metavar="NAME", help="a collection or an object")
    parser.add_argument("--ignore", metavar="NAME", help="a collection or an object to leave out")
    parser.add_argument("--see-through", action="store_true", help="look through glass and the holes of alpha maps")


def visible(parser: argparse.ArgumentParser) -> None:
    _observing(parser)
    parser.add_argument("--targets", metavar="NAME", help="a collection or an object")
    parser.add_argument("--group", action="store_true", help="an object and its children are one target")
    parser.add_argument("--test", choices=words(VisibilityTest), default=DEFAULT_TEST.value)
    parser.add_argument("--exact", action="store_true", help="trace every pixel's own ray")
    parser.add_argument("--frames", type=frame_range, metavar="1-250", help="without --camera, follows camera markers")
    parser.add_argument("--out", metavar="report.json|.csv|.coco.json")
    parser.add_argument("--format", choices=words(ReportFormat), help="default: as --out ends")
    csv_options(parser)


def area(parser: argparse.ArgumentParser) -> None:
    _observing(parser)
    parser.add_argument("--save", metavar="scene.blend", help="with the area as a mesh")


def guards(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE.blend")
    site_origin(parser)
    parser.add_argument("--guards", required=True, metavar="NAME", help="a collection; each uses its own settings")
    parser.add_argument("--targets", metavar="NAME", help="a collection or an object")
    parser.add_argument("--floor", metavar="NAME", help="a mesh or a collection, on which to find where none looks")
    parser.add_argument("--cell", type=float, default=DEFAULT_CELL_SIZE, help="default: %(default)s")
    parser.add_argument("--height", type=float, default=WATCHED_HEIGHT, help="above the floor; default: %(default)s")


def dataset(parser: argparse.ArgumentParser) -> None:
    in_scene(parser)
    parser.add_argument("--out", required=True, metavar="FOLDER")
    parser.add_argument(
        "--classes",
        "--class",
        nargs="+",
        action="extend",
        default=[],
        metavar="[NAME=]COLLECTION",
        help="in the order of their ids; default: those in the sidebar",
    )
    parser.add_argument("--frames", type=frame_range, metavar="1-250", help="default: the scene's range")
    parser.add_argument("--format", choices=words(DatasetFormat), default=DatasetFormat.COCO.value, type=str.lower)
    parser.add_argument("--min-pixels", type=int, default=DEFAULT_MIN_PIXELS, help="default: %(default)s")
    parser.add_argument("--see-through", action=argparse.BooleanOptionalAction, default=True, help="on by default")
    parser.add_argument("--ignore", metavar="NAME", help="a collection or an object to leave out")
    files = parser.add_argument_group("further files for each frame")
    files.add_argument("--render", action="store_true")
    files.add_argument("--index", action="store_true", help="each pixel's label, as a PNG")
    files.add_argument("--depth", action="store_true", help="each pixel's depth, as an EXR")
    files.add_argument("--cameras", action="store_true", help="the camera's matrices, as JSON")


def merge(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="+", metavar="PART", help="a dataset's folder")
    parser.add_argument("--out", required=True, metavar="FOLDER")


def coverage(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE.blend")
    site_origin(parser)
    parser.add_argument("--floor", required=True, metavar="NAME", help="a mesh or a collection")
    parser.add_argument("--cameras", "--camera", nargs="+", metavar="NAME", help="cameras or collections; default: all")
    _blocking(parser)
    parser.add_argument("--cell", type=float, default=DEFAULT_CELL_SIZE, help="default: %(default)s")
    parser.add_argument("--height", type=float, default=DEFAULT_HEIGHT, help="above the floor")
    parser.add_argument("--color-by", choices=words(ColorBy), default=DEFAULT_COLOR_BY.value)
    parser.add_argument("--thresholds", nargs=4, type=float, default=DORI, metavar="PX/M", help="default: DORI")
    parser.add_argument("--title", help="the plan's heading")
    parser.add_argument("--out", action="append", default=[], metavar="map.png|.json|.csv", help="repeatable")
    csv_options(parser)
    parser.add_argument("--save", metavar="scene.blend", help="with the heat map")
