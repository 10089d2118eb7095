"""Whole files of each kind, for the damage to start from."""

import io
from functools import cache

import numpy as np
from PIL import Image

from blender_tests.truth.workspace import VIEW

TABLES = (
    'label,x,y,z,color,size,shape,priority\n"Gate, north",1.5,2,0,red,24,pin,1\nWell,-3,4.25,,#0af,32px,flag,high\n',
    "Survey\n\nPunkt;Rechtswert (m);Hochwert (m);Höhe\n1;642735,807;5304292,119;482,2\n2;642741,5;5304290,25;482\n",
    "# Point ID  Northing  Easting  Elev  Description\n1 5000.00 2000.00 10.5 iron pin\n2 5010.25 2003.5 10.1 curb\n",
    "name\tx\ty\tz\tpixel_x\tpixel_y\n\tft\tft\tft\tpx\tpx\nA\t0\t0\t0\t100\t120\nB\t9\t0\t0\t260\t90\nTotal\t2\n",
    "City,Latitude,Longitude (°E),Category\nZürich,47°22'37\"N,8 32 30 E,Big\nBern,46.948,7.4474,Capital\n",
    "label|pixel_x|pixel_y\n---|---|---\nA|160|150\nB|100.5|170\n",
)
_ZURICH = {"type": "Point", "coordinates": [8.5417, 47.3769, 408.0]}
_OTHERS = [
    {"type": "MultiPoint", "coordinates": [[7.44, 46.94], [7.6, 47.5]]},
    {"type": "LineString", "coordinates": []},
]
GEOJSON = {
    "type": "FeatureCollection",
    "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},
    "features": [
        {"type": "Feature", "geometry": _ZURICH, "properties": {"name": "Zürich", "marker-color": "#f80", "rank": 1}},
        {
            "type": "Feature",
            "geometry": {"type": "GeometryCollection", "geometries": _OTHERS},
            "properties": {"name": "Two", "size": 20.5, "shape": "disc", "category": "Town"},
        },
    ],
}

_MATRIX = [[300.0, 0.0, 159.5], [0.0, 300.0, 89.5], [0.0, 0.0, 1.0]]
_COEFFICIENTS = [-0.1, 0.02, 0.001, 0.0, 0.0]
_LENS = {"camera_matrix": _MATRIX, "dist_coeffs": _COEFFICIENTS, "image_size": [320, 180]}
JSON_LENSES = (
    {"format": "sightline-camera", "version": 1, "distortion_model": "plumb_bob", **_LENS},
    {"camera": {"fx": 300.0, "fy": 300.0, "cx": 159.5, "cy": 89.5, "skew": 0.0, "k1": 0.1, "k2": 0.0, "fisheye": True}},
    {"K": _MATRIX, "D": _COEFFICIENTS, "width": 320, "height": 180, "roi": {"x_offset": 0, "width": 0, "height": 0}},
)
TEXT_LENSES = (
    (
        ".yml",
        "%YAML:1.0\n---\nimage_width: 320\nimage_height: 180\ncamera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n"
        "  data: [300., 0., 159.5, 0., 300., 89.5, 0., 0., 1.]\ndistortion_coefficients: {data: [-0.1, 0.02, 0, 0]}\n",
    ),
    (
        ".yaml",
        "cam0: &lens\n  camera_model: pinhole\n  intrinsics: [300, 300, 159.5, 89.5]\n  distortion_model: equidistant\n"
        "  distortion_coeffs: [0.01, 0, 0, 0]\n  resolution: [320, 180]\ncopy: *lens\n",
    ),
    (
        ".xml",
        '<?xml version="1.0"?><opencv_storage><image_size>320 180</image_size><camera_matrix type_id="opencv-matrix">'
        "<data>300. 0. 159.5 0. 300. 89.5 0. 0. 1.</data></camera_matrix>"
        "<dist><_>-0.1</_><_>0</_></dist></opencv_storage>",
    ),
    (
        ".json",
        '{\n// note\n"K": {"type_id": "opencv-matrix", "data": [300, 0, 159.5, 0, 300, 89.5, 0, 0, 1]}, "e": .Nan}',
    ),
)

PLACES = ("47.3769, 8.5417", "47°22'37\"N 8°32'30\"E", "(S 33 52 4.5; W 70 40)", "47d22m37s/8d32m")
COLORS = ("#ff8800", "rgb(255, 128, 0)", "light sea green", "0xAABBCC80")
SENSORS = ('1/2.8" progressive CMOS', "5.6 x 3.2 mm", "type 1 inch", "4,8")
COMMAND_LINES = (
    "solve a.png --corners 1,2 3,4 5,6 -7,8 --size 2.5 unknown --known-length 1,2,3,4=5 --point-pixel A=1,2",
    "dataset a.blend --classes ball=Ball --frames 1-3 --out balls",
    "suggest a.blend --floor Floor --like Camera --share 95%",
)


@cache
def npz_lens():
    file = io.BytesIO()
    np.savez(file, **_LENS)
    return file.getvalue()


@cache
def photo(suffix):
    exif = Image.Exif()
    exif[0x0112] = 3  # the orientation
    exif.get_ifd(0x8769).update({0x920A: 6.2, 0xA405: 28, 0xA20E: 1200.0, 0xA210: 2, 0xA002: 320, 0xA003: 180})
    file = io.BytesIO()
    kind = Image.registered_extensions()[suffix]
    Image.linear_gradient("L").resize(VIEW.size).convert("RGB").save(file, kind, exif=exif.tobytes())
    return file.getvalue()
