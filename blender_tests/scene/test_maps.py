import csv
import json
import math
import re

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from blender_tests.truth.maps import Terrain, projected
from blender_tests.truth.scenes import add, add_box, add_camera, add_floor, blender_pixels, census
from sightline import api
from sightline.api.maps import corner_places
from sightline.scene.maps import error_text, frame_of, tied_by

PLACES = np.array([47.33, 8.48]) + np.random.default_rng(7).uniform(0, 1, (12, 2)) * (0.09, 0.13)  # 10 km across


@pytest.fixture
def table(tmp_path):
    def write(places, header="name,lat,lon", name="places.csv"):
        rows = (",".join([f"P{index}", *map(repr, row)]) for index, row in enumerate(np.array(places).tolist()))
        (tmp_path / name).write_text("\n".join([header, *rows]))
        return tmp_path / name

    return write


def codes(result):
    return [warning.code for warning in result.warnings]


def level(points):
    return np.pad(points, ((0, 0), (0, 1)))


def world_map(west=-180):
    """36 × 18 units, with a unit to ten degrees."""
    ground = add_floor(36, 18, name="World")
    api.georeference(
        ground, [((-90, west), (-18, -9, 0)), ((90, west + 360), (18, 9, 0))], projection="equirectangular"
    )
    return ground


@pytest.mark.parametrize(
    ("projection", "system", "known", "turn"),
    [
        ("mercator", "EPSG:3857", 2, 0),
        ("mercator", "EPSG:3857", 2, 2.5),
        ("mercator", "EPSG:3857", 5, 1),
        ("utm", "EPSG:32632", 2, 0.3),
        ("equirectangular", "+proj=eqc +R=6378137", 2, 0),
        ("equirectangular", "+proj=eqc +R=6378137 +lat_ts=47.4", 2, 0),
        ("equirectangular", "+proj=eqc +R=6378137 +lat_ts=30", 3, 0.7),
    ],
)
def test_places_land_within_a_centimeter_of_projs_over_ten_kilometers(scene, table, projection, system, known, turn):
    flat = projected(system, PLACES) - projected(system, PLACES).mean(axis=0)
    points = level(flat @ np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))]))
    ground = add_floor(2, scale=(12_000, 11_000, 1))
    tied = api.georeference(ground, zip(PLACES[:known], points), projection=projection)
    assert tied.error == (None if known == 2 else pytest.approx(0, abs=1e-6)) and not tied.warnings
    assert math.radians(tied.north_deg) == pytest.approx(turn)
    marker_set = api.import_marker_set(table(PLACES))
    assert marker_set.object.parent == ground and not marker_set.warnings
    assert api.marker_set(marker_set).locations == pytest.approx(points, abs=1e-4)
    assert np.array([each.location for each in api.import_markers(table(PLACES))]) == pytest.approx(points, abs=1e-4)


@pytest.mark.parametrize(
    ("system", "shift", "scale"),
    [
        ("EPSG:3857", (0, 0), 1),
        ("EPSG:3857", (0, 0), 100),
        ("EPSG:32632", (0, 0), 1),
        ("EPSG:25833", (0, 0), 1),
        ("EPSG:32756", (-81, 142.6), 1),
        ("+proj=utm +zone=19 +south +datum=WGS84 +units=m +no_defs", (-80, -79), 1),
    ],
)
def test_blender_gis_georeference_is_used(scene, table, system, shift, scale):
    places = PLACES + shift
    origin = projected(system, places).mean(axis=0).round()
    scene["SRID"], scene["crs x"], scene["crs y"], scene["scale"] = system, *origin.tolist(), scale
    marker_set = api.import_marker_set(table(places))
    in_world = level(projected(system, places) - origin) / scale
    assert marker_set.locations - api.site_origin() == pytest.approx(in_world, abs=1e-3)
    camera = add_camera(in_world[0] + (0, -20, 30), in_world[0])
    hit = api.pick(camera, (320, 180))
    assert (hit.latitude, hit.longitude) == pytest.approx(places[0], abs=2e-8 * scale)


def test_a_utm_map_is_tied_by_two_corners_far_from_its_meridian(extension, table):
    corners = np.array([(47.3, 11.6), (47.45, 11.8)])
    low, high = projected("EPSG:32632", corners)
    bpy.context.view_layer.objects.active = add_floor(*(high - low))
    bpy.ops.sightline.georeference(south_west="47.3, 11.6", north_east="47.45, 11.8", projection="UTM")
    places = PLACES + np.array([0, 3.15])
    expected = level(projected("EPSG:32632", places) - (low + high) / 2)
    assert api.import_marker_set(table(places)).locations == pytest.approx(expected, abs=2e-3)


def test_places_whose_map_is_gone_are_exported_as_coordinates(scene, table, tmp_path):
    ground = world_map()
    api.import_marker_set(table([(10, 20)]))
    bpy.data.objects.remove(ground)
    api.export_markers(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["label,x,y,z", '"P0",2.0,1.0,0.0']


def test_a_table_of_places_needs_a_map_that_can_be_read(scene, table):
    with pytest.raises(api.SightlineError, match="georeference one first"):
        api.import_markers(table(PLACES))
    scene["SRID"], scene["crs x"], scene["crs y"] = "EPSG:2056", 2_683_000.0, 1_248_000.0
    with pytest.raises(api.SightlineError, match=r"EPSG:2056\) is not Web Mercator or UTM"):
        api.import_marker_set(table(PLACES))
    assert not bpy.data.objects and api.pick(add_camera((0, -9, 9)), (320, 180)).latitude is None


def test_the_error_of_more_places_and_its_likely_cause(scene):
    ground = add("Map")
    points = level(projected("EPSG:3857", PLACES) - projected("EPSG:3857", PLACES)[0])
    slipped = points + np.outer(np.arange(12) == 4, (300, 0, 0))
    tied = api.georeference(ground, zip(PLACES, slipped))
    assert codes(tied) == ["poor_fit"] and "place 5" in tied.warnings[0]
    assert np.argmax(tied.errors) == 4 and tied.error == pytest.approx(300 / 12**0.5, rel=0.15)
    assert "swapped" in api.georeference(ground, zip(PLACES[:, ::-1], points)).warnings[0]
    assert codes(api.georeference(ground, zip(PLACES[:2, ::-1], points))) == ["swapped_axes"]
    plain = level((PLACES - PLACES[0])[:, ::-1] * 1e5)
    assert "equirectangular" in api.georeference(ground, zip(PLACES, plain)).warnings[0]
    stretched = api.georeference(ground, zip(PLACES[:2], plain * (1.3, 1, 1)), projection="equirectangular")
    assert codes(stretched) == ["aspect_assumed"]


@pytest.mark.parametrize(
    ("places", "cause"),
    [
        ([((1, 2), (0, 0, 0))], "two or more"),
        ([((1, 2), (0, 0, 0)), ((1, 2), (1, 0, 0))], "same latitude"),
        ([((1, 2), (0, 0, 0)), ((2, 2), (0, 0, 5))], "same point"),
        ([((139.7, 35.7), (0, 0, 0)), ((2, 2), (1, 0, 0))], "latitude first"),
        ([((90, 0), (0, 0, 0)), ((2, 2), (1, 0, 0))], "does not reach"),
        ([("Zurich", (0, 0, 0)), ((2, 2), (1, 0, 0))], "such as"),
        ([(1, 2, 3), (4, 5, 6)], "latitude, longitude"),
    ],
)
def test_known_places_that_tie_nothing_are_refused(scene, places, cause):
    ground = add("Map")
    with pytest.raises(api.SightlineError, match=cause):
        api.georeference(ground, places)
    assert not ground.sightline_map


def test_a_map_is_followed_as_it_is_tilted_scaled_saved_and_appended(scene, table, tmp_path):
    ground = world_map()
    ground.location, ground.rotation_euler, ground.scale = (3, 2, 1), (0.5, 0.1, 2), (-2, 3, 1)
    bpy.context.view_layer.update()
    expected = ground.matrix_world @ Vector((13.97, 3.57, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "map.blend"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "map.blend" / "Object"), filename="World")
    [tokyo, above] = api.import_markers(table([(35.7, 139.7, 0), (35.7, 139.7, 111_319.49)], "name,lat,lon,alt"))
    assert tokyo.location == pytest.approx(expected[:], abs=1e-4)
    normal = bpy.data.objects["World"].matrix_world.col[2].xyz
    assert above.location == pytest.approx((expected + normal * 0.3)[:], abs=1e-4)  # a degree, at the map's scale

    bpy.data.objects["World"].data.transform(Matrix.Scale(2, 4))
    assert codes(api.import_markers(table([(0, 0)]))) == ["out_of_date"]


def swiss_map():
    """A little wider than it should be, as a picture that was cropped by eye."""
    ground = bpy.context.view_layer.objects.active = add_floor(10, 6.4, name="Map")
    return ground


def by_corners(ground, south_west="45.8, 5.9", north_east="47.9, 10.6", projection="equirectangular"):
    return api.georeference(ground, corner_places(ground, south_west, north_east, projection), projection=projection)


@pytest.mark.parametrize("projection", ["mercator", "equirectangular"])
def test_corners_with_their_longitudes_first_are_named_then_and_on_import(scene, table, projection):
    ground = swiss_map()
    assert codes(by_corners(ground, "5.9, 45.8", "10.6, 47.9", projection)) == ["swapped_axes"]
    [warning] = api.import_marker_set(table(PLACES)).warnings
    assert "map's corners are swapped" in warning and "The map runs from" in warning
    stayed = by_corners(ground, projection=projection).warnings[-1]
    assert stayed.startswith("12 marker(s)") and (stayed.code, stayed.objects) == ("out_of_date", ("places",))


def test_a_maps_error_is_a_distance_on_the_ground(scene):
    ground = swiss_map()
    assert error_text(by_corners(ground)) is None
    tied = by_corners(ground, projection="mercator")
    assert tied.error * 358 / 10 == pytest.approx(2, abs=0.1)  # the map is 358 km wide
    assert re.fullmatch(r"2(\.0\d)? km on the ground", error_text(tied)) and error_text(tied) in tied.warnings[0]


def test_a_map_knows_its_corners_also_after_apply(scene):
    ground = swiss_map()
    by_corners(ground)
    assert frame_of(ground).corners == pytest.approx(np.array([(45.8, 5.9), (47.9, 10.6)]))
    ground.data.transform(Matrix.Scale(2, 4))
    kind, corners = tied_by(ground)
    assert (kind, corners.tolist(), frame_of(ground).corners) == ("equirectangular", [[45.8, 5.9], [47.9, 10.6]], None)


@pytest.mark.parametrize("load", [api.import_markers, api.import_marker_set])
def test_markers_keep_their_places_when_their_map_is_tied_again(scene, tmp_path, load):
    def exported(**options):
        api.export_markers(tmp_path / "out.csv", places=False, **options)
        return np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))

    ground = swiss_map()
    for vertex in ground.data.vertices:
        vertex.co.z = 1 + vertex.co.x / 10
    by_corners(ground, "45, 5", "48, 11")
    (tmp_path / "towns.csv").write_text("name,lat,lon,alt\nBern,46.95,7.45,\nPlane,47,9,9000")
    first = load(tmp_path / "towns.csv", surfaces=True)
    by_hand = api.add_marker((1, 2, 3), ground=ground)
    assert not by_corners(ground).warnings
    fresh = load(tmp_path / "towns.csv", surfaces=True)
    assert exported(markers=first) == pytest.approx(exported(markers=fresh), abs=1e-5)
    assert exported(markers=by_hand) == pytest.approx((1, 2, 3))


def test_the_date_line(scene, table):
    fiji = np.array([(-17.0, 179.2), (-16.5, -179.6), (-16.8, 179.99), (-16.8, -179.99), (-16.6, 180.2)])
    points = level((projected("+proj=merc +R=6378137 +lon_0=180", fiji) - (0, -1.89e6)) / 1000)
    ground = add_floor(400)
    assert not api.georeference(ground, zip(fiji[:2], points)).warnings
    assert api.import_marker_set(table(fiji)).locations == pytest.approx(points, abs=1e-6)
    assert api.pick(add_camera(points[1] + (0, -1, 5), points[1]), (320, 180)).longitude == pytest.approx(-179.6)

    places = [(0, -180), (0, 180), (10, -170), (10, 170), (5, -20)]
    assert api.import_marker_set(table(places), ground=world_map()).locations[:, 0] == pytest.approx(
        [-18, 18, -17, 17, -2]
    )
    pacific = api.import_marker_set(table(places), ground=world_map(west=-30))
    assert pacific.locations[:, 0] == pytest.approx([3, 3, 4, 2, -17]) and not pacific.warnings


def test_swapped_columns_are_mended_where_sure_and_else_named(scene, table):
    ground = add_floor(16_000)
    points = level(projected("EPSG:3857", PLACES) - projected("EPSG:3857", PLACES).mean(axis=0))
    api.georeference(ground, zip(PLACES[:2], points))
    swapped = api.import_marker_set(table(PLACES[:, ::-1]))
    assert codes(swapped) == ["swapped_axes"] and swapped.locations == pytest.approx(points, abs=1e-4)
    one = api.import_marker_set(table([*PLACES[:3], PLACES[3, ::-1]]))
    assert one.warnings[0].code == "off_the_map" and one.warnings[0].objects == ("P3",) and "swapped" in one.warnings[0]
    assert codes(api.import_marker_set(table(PLACES[:, ::-1], "name,X,Y"))) == ["unit_assumed"]

    tile = add_floor(2)
    api.georeference(tile, zip(PLACES, points))
    assert not api.import_marker_set(table(PLACES)).warnings  # as its own known places lie beside it

    world = world_map()
    tokyo, _ = api.import_markers(table([(139.7, 35.7), (8.5, 47.4)]), ground=world)
    assert tokyo.location == pytest.approx((13.97, 3.57, 0))
    before = census()
    with pytest.raises(api.SightlineError, match=r'Row 3 \("P1"\): no place on Earth'):
        api.import_markers(table([(35.7, 139.7), (139.7, 35.7)]), ground=world)
    assert census() == before


@pytest.mark.parametrize("load", [api.import_markers, api.import_marker_set])
@pytest.mark.parametrize("suffix", [".csv", ".geojson"])
def test_places_and_looks_go_out_as_they_came_in(scene, tmp_path, load, suffix):
    world_map()
    text = "City;Latitude;Longitude;Colour;Size;Shape;Priority\n=Zürich;47°22'30\"N;8,5417;Dark Green;20,5;Flag;3\n"
    (tmp_path / "in.csv").write_text(text + "Lima;12.0464 S;77.0428 W;#F80;12 px;disk;", encoding="utf-8")
    assert not load(tmp_path / "in.csv").warnings
    assert api.export_markers(tmp_path / f"out{suffix}") == 2
    looks = [
        {"color": "#006400", "size": 20.5, "shape": "flag", "priority": 3},
        {"color": "#ff8800", "size": 12, "shape": "disc", "priority": 0},
    ]
    written = (tmp_path / f"out{suffix}").read_text(encoding="utf-8")
    if suffix == ".csv":
        assert list(csv.reader(written.splitlines())) == [
            ["label", "latitude", "longitude", "elevation", *looks[0]],
            ["'=Zürich", "47.375", "8.5417", "0.0", *map(str, looks[0].values())],
            ["Lima", "-12.0464", "-77.0428", "0.0", *map(str, looks[1].values())],
        ]
    else:
        assert [(each["geometry"]["coordinates"], each["properties"]) for each in json.loads(written)["features"]] == [
            ([8.5417, 47.375, 0], {"name": "=Zürich", **looks[0]}),
            ([-77.0428, -12.0464, 0], {"name": "Lima", **looks[1]}),
        ]
    again = api.import_marker_set(tmp_path / f"out{suffix}")
    api.export_markers(tmp_path / f"again{suffix}", markers=again)
    assert not again.warnings and (tmp_path / f"again{suffix}").read_text(encoding="utf-8") == written


@pytest.mark.parametrize("load", [api.import_markers, api.import_marker_set])
def test_rows_land_on_a_real_terrain_and_are_dropped_again(scene, tmp_path, load):
    terrain = Terrain(step=3)
    assert not api.georeference(terrain.object, terrain.known_places(), projection="equirectangular").warnings
    count = 3_000 if load is api.import_marker_set else 30
    corners = [terrain.south_west, terrain.north_east, (terrain.south_west[0], terrain.north_east[1])]
    places = np.vstack([terrain.random_places(count), corners])
    rows = [f"P{index},{latitude!r},{longitude!r}," for index, (latitude, longitude) in enumerate(places.tolist())]
    rows += ["Plane,36.6,-84.2,3000", "Beside,36.6,-84.42,"]
    (tmp_path / "pins.csv").write_text("\n".join(["name,lat,lon,altitude", *rows]))
    warnings = load(tmp_path / "pins.csv", surfaces=True).warnings
    assert [each.objects for each in warnings if each.code == "no_surface"] == [("Beside",)]

    def locations():
        api.export_markers(tmp_path / "out.csv", places=False)
        return np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))

    heights = terrain.height_at(terrain.point_of(places))
    assert locations()[:-2, :2] == pytest.approx(terrain.point_of(places), abs=1e-3)
    assert locations()[:, 2] == pytest.approx([*heights, 3000, 0], abs=0.005)

    terrain.object.data.transform(Matrix.Diagonal((1, 1, 2, 1)))
    terrain.object.data.update()
    dropped = api.drop_markers()
    assert (dropped.count, dropped.kept, dropped.warnings[0].objects) == (len(places), 1, ("Beside",))
    assert locations()[:, 2] == pytest.approx([*heights * 2, 3000, 0], abs=0.005)
    assert api.drop_markers(given_heights=True).count == len(places) + 1


def test_the_highest_surface_that_renders_is_landed_on(scene, tmp_path):
    api.set_site_origin((500_000, 5_000_000, 400))
    add_floor(40, location=(0, 0, -3))
    add_box("Bridge", (0, 0, 5), (2, 2, 1))
    add_box("Not rendered", (0, 0, 9), hide_render=True)
    copy = add("Copy", None, (10, 0, 0), instance_type="COLLECTION", instance_collection=bpy.data.collections.new("C"))
    add_box("Hut", (0, 0, 1), collection=copy.instance_collection)
    api.add_marker((500_005, 5_000_000, 401), size=3, sizing="world", shape="disc")
    given = [(500_000, 5_000_000), (500_010, 5_000_000, None), (500_005, 5_000_000), (500_000, 5_000_000, 401)]
    marker_set = api.add_marker_set([*given, (500_099, 5_000_000)], surfaces=True)
    assert marker_set.locations[:, 2] == pytest.approx([405.5, 401.5, 397, 401, 400])
    assert [(each.code, each.objects) for each in marker_set.warnings] == [("no_surface", ("#4",))]

    camera = add_camera((0, -20, 30), (0, 0, 5))
    [(x, y)] = blender_pixels(camera, (0.3, 0.2, 5.5))
    (tmp_path / "pixels.csv").write_text(f"pixel_x,pixel_y\n{x},{y}")
    [marker] = api.import_markers(tmp_path / "pixels.csv", surfaces=True)
    assert marker.location == pytest.approx((500_000.3, 5_000_000.2, 405.5), abs=1e-3)
