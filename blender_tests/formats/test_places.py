import json

import pytest
from matplotlib.colors import CSS4_COLORS

from sightline.core.jobs.errors import SightlineError
from sightline.core.jobs.work import finish
from sightline.formats.angles import read_angle, read_place
from sightline.formats.colors import category_color, hex_codes, read_color
from sightline.formats.headings import Role
from sightline.formats.marker_table import Reading, read_markers


@pytest.fixture
def read(tmp_path):
    def read_text(content, **reading):
        path = tmp_path / ("places.csv" if isinstance(content, str) else "places.geojson")
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return finish(read_markers(path, 0.01, Reading(**reading)))

    return read_text


def places(table):
    return [(row.label, row.y, row.x, row.z) for row in table.rows]


def feature(kind, coordinates, **properties):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}


@pytest.mark.parametrize(
    "text",
    [
        *("-33.8625", "−33,8625", "33.8625 S", "S33.8625", "33.8625° south", "-33.8625°", "33.8625s", "-3.38625E+01"),
        *("33°51'45\"S", "33° 51′ 45″ S", "33º51'45''S", "S 33 51 45", "-33:51:45", "33d51m45s S", "33-51-45S"),
        *("33°51.75'S", "-33 51,75", "33 deg 51' 45.00\" S", "33 51 45 s", "-33d51m45s", "33 51 45s", "-33.8625 S"),
    ],
)
def test_an_angle_as_people_write_it(text):
    assert read_angle(text).degrees == pytest.approx(-33.8625, abs=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("33°71'", "60 minutes"),
        ("33.5°10'", "decimals"),
        ("-33 N", "minus"),
        ("8°32' O", "German"),
        ("nan", "no angle"),
    ],
)
def test_an_angle_that_is_unclear_is_refused_with_its_row(read, text, cause):
    with pytest.raises(SightlineError, match=f"Row 3 .*{cause}"):
        read(f"lat;lon\n1;2\n{text};2")


@pytest.mark.parametrize(
    "text",
    ["-0.5, 8.25", "-0.5,8.25", "(-0.5 8.25)", "-0,5; 8,25", "0°30'S 8°15'E", "E 8 15 S 0 30", "-0°30', 8° 15'"],
)
def test_a_place_in_one_text(text):
    assert read_place(text, "It") == (-0.5, 8.25)


@pytest.mark.parametrize(
    "text",
    [
        "name,lat,lng,alt\nA,47.125,-8.5,400",
        "Trip 2\n\nLONGITUDE;LATITUDE;Name;Elevation (km)\n-8,5;47,125;A;0,4\n;;;\n",
        "stop_name\tstop_lat\tstop_lon\theight\nA\t47.125\t-8.5\t400",
        "name,decimalLatitude,decimalLongitude,ele\nA,47.125,-8.5,400",
        "City,Lat (°N),Long (°W),Altitude (m)\nA,47.125,8.5,400",
        "name,X (deg),Y (deg),Z\nA,-8.5,47.125,400",
        "name,Latitude (decimal degrees),Longitude (WGS84),z\nA,47.125,-8.5,400",
        "name lat_dd lon_dd alt\nA 47°07'30\"N 8°30'W 400",
        'name,lat,lon,alt\nA,"8°30\'00""W","47°07\'30""N",400',
    ],
)
def test_places_under_their_usual_headers_with_elevations_in_meters(read, text):
    table = read(text)
    assert places(table) == [("A", 47.125, -8.5, 400)] and not table.warnings


def test_last_rows_in_degrees_and_minutes_without_a_height_are_points(read):
    assert places(read("name,lat,lon,alt\nA,1,2,3\nB,1°30'N,2°30'E,")) == [("A", 1, 2, 3), ("B", 1.5, 2.5, None)]


def test_every_css_name_and_the_usual_codes():
    assert hex_codes([read_color(name.upper()) for name in CSS4_COLORS]) == [
        code.lower() for code in CSS4_COLORS.values()
    ]
    spellings = ("#F80", "ff8800", "#FF8800cc", "0xFF8800", "rgb(255, 136, 0)", "255,136,0,255", "rgba(255,136,0,0.5)")
    assert hex_codes(list(map(read_color, spellings))) == ["#ff8800"] * 7
    assert len(set(hex_codes([category_color(index) for index in range(100)]))) == 100


def test_a_look_that_cannot_be_read_is_named_and_stops_nothing(read):
    table = read("x,y,color,size,shape,rank\n1,2,8000,XL,star,2\n1,2,red,1e6,model,1\n1,2,,large,Pins,")
    assert table.looks.columns == {
        Role.COLOR: [None, (1, 0, 0), None],
        Role.SIZE: [None, None, 44],
        Role.SHAPE: [None, None, "pin"],
        Role.PRIORITY: [-2, -1, None],
    }
    assert [(each.code, each.split(". ")[-1]) for each in table.warnings] == [
        ("unread_cells", "Rows: 2"),
        ("unread_cells", "Rows: 2, 3"),
        ("unread_cells", "Rows: 2, 3"),
    ]


def test_categories_choose_colors(read):
    text = "x,y,Category,Kind of Place,people\n1,2,Inn,a,5\n1,2,Mill,a,7\n1,2, inn ,b,1\n1,2,,b,2"
    looks = read(text).looks
    inn, mill = looks.categories.values()
    assert list(looks.categories) == ["Inn", "Mill"] and looks.columns[Role.COLOR] == [inn, mill, inn, None]
    chosen = read(text, chosen={Role.CATEGORY: "kind of place", Role.PRIORITY: "People"}).looks
    assert chosen.columns == {Role.PRIORITY: [5, 7, 1, 2], Role.COLOR: [inn, inn, mill, mill]}
    with pytest.raises(SightlineError, match=r'no column "type".*Kind of Place'):
        read(text, chosen={Role.CATEGORY: "type"})


@pytest.mark.parametrize("heading", ["Population", "POP_MAX", "pop", "Einwohner", "Population (2020)"])
def test_a_population_is_the_priority_where_there_is_no_other(read, heading):
    assert read(f"lat,lon,{heading}\n1,2,500").looks.columns == {Role.PRIORITY: [500]}
    assert read(f"lat,lon,{heading},rank\n1,2,500,3").looks.columns == {Role.PRIORITY: [-3]}


@pytest.mark.parametrize(
    "text", ['lat,lon,pop\n47.376,8.541,"421,878"', "lat;lon;pop\n47,376;8,541;421.878", 'x,y,pop\n1.5,2,"421,878"']
)
def test_the_coordinates_show_the_decimal_mark_of_other_columns(read, text):
    table = read(text)
    assert table.looks.columns == {Role.PRIORITY: [421_878]} and not table.warnings


def test_many_numbers_get_a_ramp_and_many_texts_a_warning(read):
    text = "x,y,name,mag\n" + "".join(f"1,2,Quake {index},{index * 7 % 20}\n" for index in range(20))
    looks = read(text, chosen={Role.CATEGORY: "mag"}).looks
    greens = [green for _, (_, green, _) in sorted(zip((i * 7 % 20 for i in range(20)), looks.columns[Role.COLOR]))]
    assert greens == sorted(set(greens)) and list(looks.categories) == ["0", "19"] and not looks.warnings
    assert "20 different texts" in read(text, chosen={Role.CATEGORY: "name"}).looks.warnings[0]


def test_geojson_points_and_what_else_it_holds(read):
    features = [
        feature(
            "Point", [8.5, 47.125, 400.125], name="=A", x=5, y=6, **{"marker-color": "#00f", "marker-size": "small"}
        ),
        feature("LineString", [[0, 0], [1, 1]], name="Road"),
        feature("MultiPoint", [[1e-7, 2], [3, 4]], name="Total"),
        {"type": "Feature", "geometry": None, "properties": None},
    ]
    table = read({"type": "FeatureCollection", "features": features})
    assert places(table) == [("=A", 47.125, 8.5, 400.125), ("Total", 2, 1e-7, None), ("Total", 4, 3, None)]
    assert table.looks.columns == {Role.COLOR: [(0, 0, 1), None, None], Role.SIZE: [24, None, None]}
    assert [each.code for each in table.warnings] == ["skipped_rows", "unused_columns"]
    assert table.warnings[0].endswith('not points: Feature 2 ("Road"), Feature 4')
    assert places(read({"type": "Point", "coordinates": ["1", "-2"]})) == [("", -2, 1, None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({**feature("Point", [1, 2]), "crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}}, "3857.*4326"),
        (feature("Polygon", []), "no GeoJSON points"),
        (feature("Point", [1]), "Feature 1 .* no longitude"),
        (feature("Point", [1, "far"]), 'Feature 1 .* "far"'),
        ([1, 2], "no JSON object"),
    ],
)
def test_geojson_that_is_refused(read, content, cause):
    with pytest.raises(SightlineError, match=cause):
        read(content)


def test_half_a_character_in_a_propertys_name_is_shown_as_a_question_mark(read):
    (warning,) = read(feature("Point", [8, 47], **{"a\ud800": 1})).warnings
    assert 'not used: "a?"' in warning
