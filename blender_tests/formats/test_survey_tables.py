"""Tables as survey programs, GIS programs and people write them."""

import numpy as np
import pytest

from sightline.core.jobs.errors import SightlineError
from sightline.core.jobs.work import finish
from sightline.formats.marker_table import Reading, read_markers
from sightline.formats.point_table import read_known_points

EAST, NORTH, HEIGHT = 642735.807, 8304292.119, 1182.204
ROW = f"GCP1,{EAST},{NORTH},{HEIGHT}"
NORTH_FIRST = f"GCP1,{NORTH},{EAST},{HEIGHT}"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "points.csv").write_text(text, encoding="utf-8")
        return tmp_path / "points.csv"

    return save


@pytest.fixture
def read(saved):
    def rows_and_warnings(text, meters_per_unit=1.0):
        table = finish(read_markers(saved(text), meters_per_unit, Reading()))
        rows = [(row.label, row.x, row.y, row.z) for row in table.rows]
        return rows, {warning.code: warning for warning in table.warnings}

    return rows_and_warnings


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "    "])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,Easting,Northing,Elevation", ROW),
        ("name,x,y,alt", ROW),
        ("Description,X,Y,Altitude", ROW),
        ("Point,Northing,Easting,Elev.", NORTH_FIRST),
        ("P,N,E,Z", NORTH_FIRST),
        ("Point ID,Easting (m),Northing (m),Height [m]", ROW),
        ("NAME,POINT_X,POINT_Y,POINT_Z", ROW),
        ("PointName,xcoord,ycoord,z_m", ROW),
        ("#Label,X/Easting,Y/Northing,Z/Altitude", ROW),
        ("Pt,X (North),Y (East),H", NORTH_FIRST),
        ("Station,UTM_E,UTM_N,RL", ROW),
        ("Punkt,Rechtswert,Hochwert,Höhe", ROW),
    ],
)
def test_headers_of_survey_and_gis_programs(read, header, row, separator):
    text = f"Site survey of 3 May\n\n{header}\n\n{row}\n".replace(",", separator)
    assert read(text) == ([("GCP1", EAST, NORTH, HEIGHT)], {})


@pytest.mark.parametrize(
    "text",
    [
        "# name x y alt\nNorth Gate 12.5 3.25 1.8\nMast -4 7.75\n",
        'name       x     y     alt\n---------- ----- ----- ---\n"North Gate" 12,5  3,25  1,8\n  Mast \t -4    7,75',
        "name,x,y,alt\n,m,m,m\nNorth Gate,12.5,3.25,1.8\nMast,-4,7.75,",
    ],
)
def test_tables_that_were_typed_or_printed(read, text):
    assert read(text) == ([("North Gate", 12.5, 3.25, 1.8), ("Mast", -4, 7.75, None)], {})


def test_a_description_of_several_words_may_end_a_spaced_row(read):
    rows, _ = read("P N E Z D\n1 20 10 5 iron pin 2\n2 21 11 6\n")
    assert rows == [("1", 10, 20, 5), ("2", 11, 21, 6)]


def test_a_warning_names_every_column_that_was_not_used(read):
    rows, warnings = read(",Point,x,y,Description,Lat,Lon,pixel_x,pixel_y,Empty,\n0,A,1,2,pin,47,8,10,20,,")
    assert rows == [("A", 1, 2, None)]
    assert 'column 1, "Description", "Lat", "Lon", "pixel_x", "pixel_y", "Empty". ' in warnings["unused_columns"]


@pytest.mark.parametrize("last", ["Total,4,6", "TOTAL:,,6", "Grand total,4,6", "Average,2,3", "Made by hand, in May"])
def test_a_warning_names_every_row_that_was_skipped(read, last):
    rows, warnings = read(f"label,x,y\nTotal,1,2\n# moved\nLost,,\nTotal Station,3,4\n{last}\n\n")
    assert [row[0] for row in rows] == ["Total", "Total Station"]
    assert f'3 ("# moved"), 4 ("Lost"), 6 ("{last.split(",")[0]}' in warnings["skipped_rows"]


@pytest.mark.parametrize(
    ("unit", "meters_per_unit", "factor"),
    [("ft", 1, 0.3048), ("US ft", 1, 1200 / 3937), ("ftUS", 1200 / 3937, 1), ("m", 0.01, 100), ("in mm", 0.001, 1)],
)
def test_units_in_the_headings_become_the_scenes(read, unit, meters_per_unit, factor):
    text = f"id,Easting ({unit}),Northing ({unit}),Elevation ({unit})\n{ROW}"
    [(_, *place)], warnings = read(text, float(np.float32(meters_per_unit)))
    assert place == pytest.approx(np.multiply((EAST, NORTH, HEIGHT), factor), abs=1e-5) and not warnings


def test_a_gis_programs_measure_column_is_no_label(read):
    rows, warnings = read("OBJECTID,POINT_X,POINT_Y,POINT_Z,POINT_M\n7,1,2,3,4")
    assert rows == [("7", 1, 2, 3)] and '"POINT_M"' in warnings["unused_columns"]


def test_a_note_that_is_no_unit_gets_a_warning(read):
    rows, warnings = read("x,y,z (rods)\n1,2,3")
    assert rows == [("", 1, 2, 3)] and '"z (rods)"' in warnings["unit_assumed"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{NORTH_FIRST},pin\n", "PNEZD or PENZD"),
        (f"Job 12\n{ROW}\n".replace(",", " "), "PNEZD or PENZD"),
        ("x,y,Elevation (ft)\n1,2,3", 'unit of "Elevation \\(ft\\)"'),
        ("id x y z\n1 2 3 4\n5 6 7", "Row 3 has fewer cells"),
        ("name x y z\nGate 2 1 1 1", "Row 2 has more cells"),
        ("id,E,N\nA,1,2\nB,one,two", 'Row 3 .* E "one"'),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(SightlineError, match=cause):
        read(text)


@pytest.mark.parametrize("pixels", ["pixel_x,pixel_y", "u,v", "x (px),y (px)", "Image X,Image Y", "px,py"])
def test_known_points_with_and_without_their_pixels(saved, pixels):
    table = read_known_points(saved(f"id,X,Y,Z,{pixels}\n{ROW},10.5,20\nB,1,2,3,,"), 1.0)
    points = [(point.name, point.location, point.pixel) for point in table.rows]
    assert points == [("GCP1", (EAST, NORTH, HEIGHT), (10.5, 20)), ("B", (1, 2, 3), None)] and not table.warnings


def test_known_points_have_all_their_heights_or_a_warning(saved):
    table = read_known_points(saved("x,y\n1,2"), 1.0)
    assert table.rows[0].location == (1, 2, 0) and [warning.code for warning in table.warnings] == ["ground_assumed"]
    with pytest.raises(SightlineError, match=r'Row 3 .* z "" is empty'):
        read_known_points(saved("x,y,z\n1,2,3\n4,5,"), 1.0)


@pytest.mark.parametrize("text", ["name,Latitude,Longitude,alt\nA,47.1,8.5,400", "name;X (°);Y (°)\nA;8,5;47,1"])
def test_known_points_are_lengths_and_not_angles(saved, text):
    with pytest.raises(SightlineError, match=r"latitude and longitude.*UTM"):
        read_known_points(saved(text), 1.0)
