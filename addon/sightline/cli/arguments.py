"""The commands and their options."""

import argparse
import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..core.calibration.marks import AXES, LENSES
from ..core.coverage.bands import COLOR_BY, DORI
from ..core.jobs.errors import SightlineError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SightlineError(f"{message} (see {self.prog} --help)")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    manifest = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text(encoding="utf-8"))
    parser = _Parser(prog="sightline", description=manifest["tagline"], epilog="Pixels count from the top left.")
    parser.add_argument("--version", action="version", version=f"sightline {manifest['version']}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for describe in (_demo, _solve, _fspy, _pick, _visible, _area, _coverage, _markers):
        describe(commands.add_parser(describe.__name__[1:], help=describe.__doc__, description=describe.__doc__))
    # argparse takes "-200,40" for an option, unless it holds a space.
    return parser.parse_args([f" {word}" if re.match(r"-\.?\d", word) else word for word in argv])


def _numbers(form: str) -> Callable[[str], tuple[float, ...]]:
    def read(text: str) -> tuple[float, ...]:
        try:
            values = tuple(map(float, re.split("[,=]", text)))
        except ValueError:
            values = ()
        if len(values) != len(re.split("[,=]", form)):
            raise argparse.ArgumentTypeError(f"{text.strip()!r} is not of the form {form}")
        return values

    return read


_PIXEL: dict[str, Any] = {"type": _numbers("X,Y"), "metavar": "X,Y"}


def _side(text: str) -> float | None:
    try:
        return None if text.lower() in ("?", "none", "unknown") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f'{text!r} is not a length, nor "unknown"') from None


def _frames(text: str) -> range:
    found = re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", text.strip())
    if found is None:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a frame, nor a range such as 1-250")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _demo(parser: _Parser) -> None:
    """match a rendered photo of a table, and bounce a ball on it"""
    parser.add_argument("--out", default="sightline-demo", metavar="FOLDER", help="default: %(default)s")


def _solve(parser: _Parser) -> None:
    """find the camera that took a photo"""
    parser.add_argument("photo", metavar="PHOTO")
    marks = parser.add_argument_group("marks, in any mix")
    marks.add_argument("--corners", nargs=4, **_PIXEL, help="A, B, C and D, in order around a rectangle")
    marks.add_argument("--size", nargs=2, type=_side, metavar=("W", "H"), help='AB and BC; either may be "unknown"')
    for axis in AXES:
        marks.add_argument(
            f"--{axis}-line",
            nargs=2,
            action="append",
            default=[],
            **_PIXEL,
            help=f"an edge along {axis.upper()}; repeatable",
        )
    point = "PX,PY=X,Y,Z"
    marks.add_argument(
        "--point",
        action="append",
        default=[],
        type=_numbers(point),
        metavar=point,
        help="a pixel and its place; repeatable",
    )
    marks.add_argument("--origin", **_PIXEL, help="where there is no board")
    span = "X,Y,X,Y=LENGTH"
    marks.add_argument("--known-length", type=_numbers(span), metavar=span, help="two pixels on the ground")
    lens = parser.add_argument_group("lens")
    lens.add_argument("--lens", choices=LENSES, default="centered", type=str.lower)
    lens.add_argument("--focal-px", type=float, metavar="F", help="lock the focal length")
    lens.add_argument("--principal-point", **_PIXEL, help="lock the principal point")
    lens.add_argument("--known-lens", metavar="camera.json", help="hold the lens of an exported camera fixed")
    lens.add_argument("--distortion", action="store_true", help="solve k1 and k2")
    lens.add_argument("--snap", action="store_true", help="trace the board's sides in the photo")
    _photo_results(parser)


def _fspy(parser: _Parser) -> None:
    """import an fSpy project, or its JSON export"""
    parser.add_argument("project", metavar="PROJECT")
    _photo_results(parser)


def _photo_results(parser: _Parser) -> None:
    results = parser.add_argument_group("results")
    results.add_argument("--measure", nargs=2, action="append", default=[], **_PIXEL, help="a length on the ground")
    results.add_argument("--measure-height", nargs=2, action="append", default=[], **_PIXEL, help="a foot and its top")
    results.add_argument("--rectify", metavar="top.png", help="save a top view")
    results.add_argument("--margin", type=float, default=0.0, help="ground to show around the board in the top view")
    results.add_argument("--out", metavar="camera.json")
    results.add_argument("--save", metavar="scene.blend")


def _in_scene(parser: _Parser) -> None:
    parser.add_argument("scene", metavar="SCENE.blend")
    parser.add_argument("--camera", "--observer", metavar="NAME", help="default: the scene's camera")


def _pick(parser: _Parser) -> None:
    """find the ground under a pixel"""
    _in_scene(parser)
    parser.add_argument("--pixel", required=True, **_PIXEL)
    parser.add_argument("--ground", metavar="NAME", help="an object whose XY plane is the ground")
    parser.add_argument("--surfaces", action="store_true", help="land on what renders")


def _observing(parser: _Parser) -> None:
    _in_scene(parser)
    parser.add_argument("--cone", nargs=2, type=float, metavar=("ANGLE", "RADIUS"), help="in place of the frustum")
    parser.add_argument("--flat", action="store_true", help="the cone ignores height")
    parser.add_argument("--obstacles", metavar="NAME", help="a collection or an object")


def _visible(parser: _Parser) -> None:
    """list what a camera or a cone sees"""
    _observing(parser)
    parser.add_argument("--targets", metavar="NAME", help="a collection or an object")
    parser.add_argument("--test", choices=("surface", "origin"), default="surface")
    parser.add_argument("--exact", action="store_true", help="trace every pixel's own ray")
    parser.add_argument("--frames", type=_frames, metavar="1-250", help="without --camera, follows camera markers")
    parser.add_argument("--out", metavar="report.json|.csv|.coco.json")
    parser.add_argument("--format", choices=("json", "csv", "coco"), help="default: as --out ends")


def _area(parser: _Parser) -> None:
    """measure the area seen at eye level"""
    _observing(parser)
    parser.add_argument("--save", metavar="scene.blend", help="with the area as a mesh")


def _coverage(parser: _Parser) -> None:
    """map what a set of cameras sees of a floor"""
    parser.add_argument("scene", metavar="SCENE.blend")
    parser.add_argument("--floor", required=True, metavar="NAME", help="a mesh or a collection")
    parser.add_argument("--cameras", "--camera", nargs="+", metavar="NAME", help="cameras or collections; default: all")
    parser.add_argument("--obstacles", metavar="NAME", help="a collection or an object")
    parser.add_argument("--cell", type=float, default=0.25, help="default: %(default)s")
    parser.add_argument("--height", type=float, default=0.0, help="above the floor")
    parser.add_argument("--color-by", choices=COLOR_BY, default="density")
    parser.add_argument("--thresholds", nargs=4, type=float, default=DORI, metavar="PX/M", help="default: DORI")
    parser.add_argument("--title", help="the plan's heading")
    parser.add_argument("--out", action="append", default=[], metavar="map.png|.json|.csv", help="repeatable")
    parser.add_argument("--save", metavar="scene.blend", help="with the heat map")


def _markers(parser: _Parser) -> None:
    """add a marker for each row of a table"""
    _in_scene(parser)
    parser.add_argument("points", metavar="POINTS.csv", help="label, x, y and optionally z; or label, pixel_x, pixel_y")
    parser.add_argument("--size", type=float, default=32.0, help="default: %(default)s")
    parser.add_argument("--sizing", default="screen", help="screen, perspective or world")
    parser.add_argument("--shape", default="pin", help="pin, flag, disc or overlay")
    parser.add_argument("--model", metavar="NAME", help="an object to copy in place of a shape")
    parser.add_argument("--orientation", default="auto", help="upright, normal, flat or camera")
    parser.add_argument("--ground", metavar="NAME", help="an object whose XY plane is the ground")
    parser.add_argument("--render-labels", action="store_true")
    parser.add_argument("--save", required=True, metavar="scene.blend")
