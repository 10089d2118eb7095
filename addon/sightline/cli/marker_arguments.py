"""The options of the commands for markers and maps."""

from argparse import ArgumentParser

from ..core.maps.projections import ProjectionKind
from ..core.markers import style
from .shared_arguments import ground_option, in_scene, listing, scene_file
from .values import frame_range, numbers_like


def markers(parser: ArgumentParser) -> None:
    in_scene(parser)
    parser.add_argument(
        "points", metavar="POINTS.csv", help="x and y, latitude and longitude, or pixel_x and pixel_y; or GeoJSON"
    )
    parser.add_argument("--set", action="store_true", help="make one marker set, and no single markers")
    parser.add_argument("--surfaces", action="store_true", help="land rows without a height on the highest surface")
    parser.add_argument("--size", type=float, default=style.DEFAULT_SIZE, help="default: %(default)s")
    parser.add_argument("--sizing", default=style.DEFAULT_SIZING, help=listing(style.Sizing))
    parser.add_argument("--shape", default=style.DEFAULT_SHAPE, help=listing(style.Shape))
    parser.add_argument("--model", metavar="NAME", help="an object to copy in place of a shape")
    parser.add_argument("--orientation", default=style.DEFAULT_ORIENTATION, help=listing(style.Orientation))
    ground_option(parser)
    parser.add_argument("--color-by", metavar="COLUMN", help="a column of categories or numbers, which give colors")
    parser.add_argument(
        "--render-labels", action="store_true", help="make labels part of the markers, so that they render"
    )
    parser.add_argument("--font", metavar="FONT.ttf")
    parser.add_argument(
        "--label-size", type=float, default=style.DEFAULT_LABEL_SIZE, help="in pixels, in a set; default: %(default)s"
    )
    parser.add_argument("--priority-by", metavar="COLUMN", help="a column of numbers; the higher label stays")
    parser.add_argument("--save", required=True, metavar="scene.blend")


def _changing_scene(parser: ArgumentParser) -> None:
    scene_file(parser)
    parser.add_argument("--save", required=True, metavar="scene.blend")


def georeference(parser: ArgumentParser) -> None:
    _changing_scene(parser)
    parser.add_argument("--ground", metavar="NAME", help="the map; default: the scene's ground")
    form = "LAT,LON=X,Y,Z"
    parser.add_argument(
        "--place",
        "--places",
        type=numbers_like(form),
        metavar=form,
        action="append",
        default=[],
        help="a latitude and longitude, and its point; repeatable",
    )
    parser.add_argument("--corners", nargs=2, metavar="LAT,LON", help="the map's south-west and north-east corners")
    parser.add_argument("--projection", default=ProjectionKind.MERCATOR, help=listing(ProjectionKind))


def drop(parser: ArgumentParser) -> None:
    _changing_scene(parser)
    parser.add_argument("--markers", metavar="NAME", help="a marker, a set or a collection; default: all")
    parser.add_argument("--given-heights", action="store_true", help="also drop markers whose rows had a height")


def declutter(parser: ArgumentParser) -> None:
    _changing_scene(parser)
    parser.add_argument("--frames", type=frame_range, metavar="1-250", help="default: the scene's range")
    parser.add_argument(
        "--through-surfaces",
        "--no-behind-surfaces",
        action="store_true",
        help="keep the labels of markers that are hidden",
    )
