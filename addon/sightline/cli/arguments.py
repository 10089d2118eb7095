"""The commands and their options. What is shown here comes from the core, so that --help need not start Blender."""

import argparse
import re
import tomllib
from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, NoReturn

from ..core.calibration.automatic import DEFAULT_CAMERA_HEIGHT
from ..core.calibration.lens_options import DEFAULT_LENS_MODEL, FULL_FRAME_MM, LensModel
from ..core.calibration.marks.lines import AXES
from ..core.calibration.photo_marks import BoardPlane
from ..core.calibration.rectify import DEFAULT_MARGIN
from ..core.jobs.errors import SightlineError
from ..formats.units import Unit
from . import marker_arguments, sight_arguments
from .shared_arguments import ground_option, in_scene, scene_file, site_origin, words
from .values import named_pixel, numbers_like, side_length

_NEGATIVE = re.compile(r"-\.?\d")


class Command(StrEnum):
    """Each has its options in `parse`, and its function in `commands`."""

    DEMO = auto()
    MATCH = auto()
    SOLVE = auto()
    FSPY = auto()
    TOGETHER = auto()
    LOCATE = auto()
    TRACK = auto()
    PICK = auto()
    VISIBLE = auto()
    AREA = auto()
    GUARDS = auto()
    DATASET = auto()
    MERGE = auto()
    COVERAGE = auto()
    SUGGEST = auto()
    MARKERS = auto()
    GEOREFERENCE = auto()
    DROP = auto()
    DECLUTTER = auto()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SightlineError(f"{message} (see {self.prog} --help)")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    manifest = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text(encoding="utf-8"))
    parser = _Parser(prog="sightline", description=manifest["tagline"], epilog="Pixels count from the top left.")
    parser.add_argument("--version", action="version", version=f"sightline {manifest['version']}")
    parser.set_defaults(save=None)  # for the commands that have no --save
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(command: Command, add_options: Callable[[_Parser], None], summary: str) -> None:
        subparser = commands.add_parser(command.value, help=summary, description=summary)
        subparser.register("type", None, _unshielded)  # for the values that stay text
        add_options(subparser)

    add(Command.DEMO, _demo, "match a rendered photo of a table, and bounce a ball on it")
    add(Command.MATCH, _match, "find the camera that took a photo, from its straight edges")
    add(Command.SOLVE, _solve, "find the camera that took a photo, from marks")
    add(Command.FSPY, _fspy, "import an fSpy project, or its JSON export")
    add(Command.TOGETHER, _together, "solve several photos at once")
    add(Command.LOCATE, _locate, "find a point in space, from its pixels in several photos")
    add(Command.TRACK, _track, "get a keyframed camera from footage of a board")
    add(Command.PICK, _pick, "find the ground under a pixel")
    add(Command.VISIBLE, sight_arguments.visible, "list what a camera or a cone sees")
    add(Command.AREA, sight_arguments.area, "measure the area seen at eye level")
    add(Command.GUARDS, sight_arguments.guards, "list which guards see each target, and where none looks")
    add(Command.DATASET, sight_arguments.dataset, "export COCO or YOLO labels for each frame")
    add(Command.MERGE, sight_arguments.merge, "join datasets of different frames")
    add(Command.COVERAGE, sight_arguments.coverage, "map what a set of cameras sees of a floor")
    add(Command.SUGGEST, sight_arguments.suggest, "propose where to hang cameras, and how to aim them")
    add(Command.MARKERS, marker_arguments.markers, "add a marker for each row of a table")
    add(Command.GEOREFERENCE, marker_arguments.georeference, "tie a map to known latitudes and longitudes")
    add(Command.DROP, marker_arguments.drop, "put markers on the highest surface")
    add(Command.DECLUTTER, marker_arguments.declutter, "bake when labels fade, so that none overlap")
    return parser.parse_args([_shielded(word) for word in argv])


def _shielded(word: str) -> str:
    """argparse takes "-200,40" for an option, unless it holds a space."""
    return f" {word}" if _NEGATIVE.match(word) else word


def _unshielded(word: str) -> str:
    """A name may start like a number too, as a basement called "-1" does."""
    return word[1:] if word.startswith(" ") and _NEGATIVE.match(word[1:]) else word


def _in_form(form: str) -> dict[str, Any]:
    """The keywords for an option whose values are numbers in that form."""
    return {"type": numbers_like(form), "metavar": form}


_PIXEL = _in_form("X,Y")
_PIXEL_PAIRS = {**_PIXEL, "nargs": 2, "action": "append", "default": []}


def _demo(parser: _Parser) -> None:
    parser.add_argument("--out", default="sightline-demo", metavar="FOLDER", help="default: %(default)s")


def _match(parser: _Parser) -> None:
    parser.add_argument("photo", metavar="PHOTO")
    parser.add_argument(
        "--camera-height", type=float, default=DEFAULT_CAMERA_HEIGHT, metavar="H", help="default: %(default)s"
    )
    _lens_options(parser)
    _photo_results(parser)


def _lens_options(parser: _Parser, *, in_millimeters: bool = True) -> Any:
    lens = parser.add_argument_group("lens")
    lens.add_argument("--focal-px", type=float, metavar="F", help="lock the focal length")
    if in_millimeters:
        lens.add_argument("--focal-mm", type=float, metavar="F", help="lock it in millimeters")
        lens.add_argument(
            "--sensor", type=float, metavar="MM", help=f"the sensor's long side; default: {FULL_FRAME_MM:g}"
        )
    lens.add_argument("--distortion", action="store_true", help="solve k1 and k2")
    return lens


def _solve(parser: _Parser) -> None:
    parser.add_argument("photo", metavar="PHOTO")
    marks = parser.add_argument_group("marks, in any mix")
    _board(marks, required=False)
    for axis in AXES:
        marks.add_argument(f"--{axis}-line", **_PIXEL_PAIRS, help=f"an edge along {axis.upper()}; repeatable")
    marks.add_argument(
        "--point", action="append", default=[], **_in_form("PX,PY=X,Y,Z"), help="a pixel and its place; repeatable"
    )
    marks.add_argument("--points", metavar="POINTS.csv", help="known points: name, x, y, z, and optionally pixels")
    marks.add_argument(
        "--point-pixel",
        action="append",
        default=[],
        type=named_pixel,
        metavar="NAME=PX,PY",
        help="where the photo shows a point of that table; repeatable",
    )
    marks.add_argument("--origin", **_PIXEL, help="where there is no board, or where its wall meets the floor")
    marks.add_argument("--known-length", **_in_form("X,Y,X,Y=LENGTH"), help="two pixels on the ground")
    marks.add_argument("--length-along", choices=AXES, type=str.lower, help="the axis that the known length runs along")
    marks.add_argument("--known-height", **_in_form("X,Y,X,Y=HEIGHT"), help="a foot on the ground, and its top")
    marks.add_argument("--camera-height", type=float, metavar="H", help="gives the scale if no mark does")
    lens = _lens_options(parser)
    lens.add_argument("--lens", choices=words(LensModel), default=DEFAULT_LENS_MODEL, type=str.lower)
    lens.add_argument("--principal-point", **_PIXEL, help="lock the principal point")
    _known_lens(lens)
    lens.add_argument("--snap", action="store_true", help="trace the board's sides, or else the lines, in the photo")
    _photo_results(parser)


def _fspy(parser: _Parser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--unit", help=f"of the lengths in a JSON export: {', '.join(Unit)}")
    _photo_results(parser)


_NAMED_PIXELS: dict[str, Any] = {"nargs": "+", "type": named_pixel, "metavar": "CAMERA=PX,PY"}


def _together(parser: _Parser) -> None:
    scene_file(parser)
    parser.add_argument("--cameras", nargs="+", default=[], metavar="NAME", help="default: all the scene's photos")
    parser.add_argument(
        "--tie", "--ties", action="append", default=[], **_NAMED_PIXELS, help="one spot's pixels; repeatable"
    )
    parser.add_argument("--same-lens", action="store_true", help="one camera took them all, at one zoom")
    parser.add_argument("--out", metavar="camera.json", help="the first photo's camera, which serves as a known lens")
    parser.add_argument("--export-ties", metavar="ties.csv", help="each tie's site coordinates and 95%% error bar")
    parser.add_argument("--save", metavar="scene.blend")


def _locate(parser: _Parser) -> None:
    scene_file(parser)
    parser.add_argument("pixels", **_NAMED_PIXELS, help="the spot, in two or more photos")
    parser.add_argument("--to", **_NAMED_PIXELS, help="a second spot, to measure the distance to")
    parser.add_argument("--marker", "--label", metavar="LABEL", help="put a marker with this label there")
    parser.add_argument("--save", metavar="scene.blend")


def _track(parser: _Parser) -> None:
    parser.add_argument("footage", metavar="FOOTAGE", help="a movie, or any file of a numbered sequence")
    _board(parser, required=True)
    parser.add_argument("--frame", type=int, default=1, help="that the corners are on; default: %(default)s")
    lens = _lens_options(parser, in_millimeters=False)
    _known_lens(lens)
    site_origin(parser)
    parser.add_argument("--save", metavar="scene.blend")


def _board(group: Any, *, required: bool) -> None:
    group.add_argument(
        "--corners", nargs=4, required=required, **_PIXEL, help="A, B, C and D, in order around a rectangle"
    )
    group.add_argument(
        "--size", nargs=2, type=side_length, metavar=("W", "H"), help='AB and BC; either may be "unknown"'
    )
    group.add_argument("--board", choices=words(BoardPlane), default=BoardPlane.FLOOR.value, type=str.lower)


def _known_lens(group: Any) -> None:
    group.add_argument("--known-lens", metavar="FILE", help="hold the lens of a calibration or a camera file fixed")


def _photo_results(parser: _Parser) -> None:
    parser.add_argument("--into", metavar="SCENE.blend", help="add the photo to this file, and not to an empty one")
    site_origin(parser)
    results = parser.add_argument_group("results")
    results.add_argument("--measure", **_PIXEL_PAIRS, help="a length on the ground")
    results.add_argument("--measure-height", **_PIXEL_PAIRS, help="a foot and its top")
    results.add_argument("--measure-wall", **_PIXEL_PAIRS, help="a length on the board's wall")
    results.add_argument("--rectify", metavar="top.png", help="save a top view")
    results.add_argument(
        "--margin", type=float, default=DEFAULT_MARGIN, help="ground to show around the board in the top view"
    )
    results.add_argument("--out", metavar="camera.json")
    results.add_argument("--save", metavar="scene.blend")


def _pick(parser: _Parser) -> None:
    in_scene(parser)
    parser.add_argument("--pixel", required=True, **_PIXEL)
    ground_option(parser)
    parser.add_argument("--surfaces", action="store_true", help="land on what renders")
