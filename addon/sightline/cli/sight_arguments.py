"""The options of the commands that look."""

import argparse

from ..core.coverage.bands import DEFAULT_COLOR_BY, DORI, EDITIONS, ColorBy
from ..core.coverage.cells import DEFAULT_CELL_SIZE
from ..core.coverage.proposing import DEFAULT_MOUNT_HEIGHT, DEFAULT_SHARE
from ..core.coverage.result import DEFAULT_COUNT, DEFAULT_DENSITY
from ..core.coverage.survey import DEFAULT_HEIGHT, WATCHED_HEIGHT
from ..core.visibility.verdicts import DEFAULT_TEST, VisibilityTest
from ..formats.datasets.frames import DEFAULT_MIN_PIXELS, DatasetFormat
from ..formats.visibility_report import ReportFormat
from .shared_arguments import csv_options, in_scene, scene_file, words
from .values import frame_range, share


def _observing(parser: argparse.ArgumentParser) -> None:
    in_scene(parser)
    parser.add_argument("--cone", nargs=2, type=float, metavar=("ANGLE", "RADIUS"), help="in place of the frustum")
    parser.add_argument("--flat", action="store_true", help="the cone ignores height")
    parser.add_argument("--eye-height", type=float, metavar="H", help="of the cone, above the observer's origin")
    _blocking(parser)
    _ignoring(parser)


def _blocking(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--obstacles", metavar="NAME", help="a collection or an object")
    parser.add_argument("--see-through", action="store_true", help="look through glass and the holes of alpha maps")


def _ignoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ignore", metavar="NAME", help="a collection or an object to leave out")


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
    scene_file(parser)
    parser.add_argument("--guards", required=True, metavar="NAME", help="a collection; each uses its own settings")
    parser.add_argument("--targets", metavar="NAME", help="a collection or an object")
    parser.add_argument("--floor", metavar="NAME", help="a mesh or a collection, on which to find where none looks")
    parser.add_argument("--cell", type=float, default=DEFAULT_CELL_SIZE, help="default: %(default)s")
    parser.add_argument("--height", type=float, default=WATCHED_HEIGHT, help="above the floor; default: %(default)s")


def dataset(parser: argparse.ArgumentParser) -> None:
    in_scene(parser)
    parser.add_argument("--out", "--folder", required=True, metavar="FOLDER")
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
    _ignoring(parser)
    files = parser.add_argument_group("further files for each frame")
    files.add_argument("--render", action="store_true", help="render its picture; without this, only labels are saved")
    files.add_argument("--index", action="store_true", help="each pixel's label, as a PNG")
    files.add_argument("--depth", action="store_true", help="each pixel's depth, as an EXR")
    files.add_argument("--cameras", action="store_true", help="the camera's matrices, as JSON")


def merge(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="+", metavar="PART", help="a dataset's folder")
    parser.add_argument("--out", "--folder", required=True, metavar="FOLDER")


def coverage(parser: argparse.ArgumentParser) -> None:
    _floor(parser, density_flags=("--density", "--required-density"))
    parser.add_argument("--cameras", "--camera", nargs="+", metavar="NAME", help="cameras or collections; default: all")
    _blocking(parser)
    _ignoring(parser)
    parser.add_argument("--cell", type=float, default=DEFAULT_CELL_SIZE, help="default: %(default)s")
    parser.add_argument("--required-count", type=int, default=DEFAULT_COUNT, metavar="N", help="cameras on each place")
    _map_outputs(parser)


def suggest(parser: argparse.ArgumentParser) -> None:
    _floor(parser, density_flags=("--density",))
    camera = parser.add_argument_group("the camera: one in the file, or a datasheet")
    model = camera.add_mutually_exclusive_group(required=True)
    model.add_argument("--like", metavar="NAME", help="a camera whose lens and resolution are copied")
    model.add_argument("--resolution", nargs=2, type=int, metavar=("W", "H"))
    camera.add_argument("--fov", "--fov-deg", type=float, metavar="DEGREES", help="the horizontal angle")
    camera.add_argument("--focal-mm", type=float, metavar="F")
    camera.add_argument("--sensor", metavar="SIZE", help="in mm, or a type such as 1/2.8")
    camera.add_argument("--corridor", action="store_true", help="turned on its side")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--count", type=int, metavar="N", help="the most floor for so many new cameras")
    goal.add_argument("--share", type=share, default=DEFAULT_SHARE, help="the fewest for this; default: %(default)s")
    parser.add_argument("--mount-height", type=float, default=DEFAULT_MOUNT_HEIGHT, help="default: %(default)s")
    parser.add_argument("--mounts", metavar="NAME", help="a collection or an object; default: any wall")
    parser.add_argument("--keep", nargs="+", default=[], metavar="NAME", help="cameras or collections that stay")
    _blocking(parser)
    parser.add_argument("--cell", type=float, help="default: 0.1 m, or more on a large floor")
    parser.add_argument("--seed", type=int, default=0, help="another gives another proposal")
    _map_outputs(parser)


def _floor(parser: argparse.ArgumentParser, *, density_flags: tuple[str, ...]) -> None:
    scene_file(parser)
    parser.add_argument("--floor", required=True, metavar="NAME", help="a mesh or a collection")
    parser.add_argument("--levels", nargs=2, type=float, metavar=("LOW", "HIGH"), help="only the floor between them")
    parser.add_argument("--height", type=float, default=DEFAULT_HEIGHT, help="above the floor; default: %(default)s")
    parser.add_argument(
        *density_flags,
        type=float,
        default=DEFAULT_DENSITY,
        metavar="PX/M",
        help="that is required; default: %(default)s",
    )


def _map_outputs(parser: argparse.ArgumentParser) -> None:
    results = parser.add_argument_group("results")
    results.add_argument("--color-by", choices=words(ColorBy), default=DEFAULT_COLOR_BY.value)
    bands = results.add_mutually_exclusive_group()
    bands.add_argument("--thresholds", nargs=4, type=float, default=DORI, metavar="PX/M", help="default: DORI")
    bands.add_argument("--edition", choices=list(EDITIONS), help="of IEC 62676-4, whose thresholds to use")
    results.add_argument("--storey", type=int, metavar="N", help="only this one, from 1 for the lowest")
    results.add_argument("--title", help="the plan's heading")
    results.add_argument(
        "--out", action="append", default=[], metavar="map.html|.svg|.png|.json|.csv", help="repeatable"
    )
    results.add_argument("--schedule", metavar="cameras.csv")
    csv_options(parser)
    results.add_argument("--save", metavar="scene.blend", help="with the heat map, and any new cameras")
