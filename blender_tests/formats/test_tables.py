import csv
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightline.core.jobs.errors import SightlineError
from sightline.core.jobs.work import finish
from sightline.formats.files import replacing
from sightline.formats.marker_table import Located, Reading, read_markers, write_markers

CLEAN = [("Café", 1.5, -2.25, None), ("Gate", 1234.5, 0.125, 3)]


def read(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(row.label, row.x, row.y, row.z) for row in finish(read_markers(path, 1.0, Reading())).rows]


@pytest.mark.parametrize(
    "text",
    [
        "label,x,y,z\nCafé,1.5,-2.25,\nGate,1234.5,0.125,3\n",
        "\ufefflabel,x,y,z\r\nCafé,1.5,-2.25\r\nGate,1234.5,0.125,3",
        "label;x;y;z\rCafé;1,5;-2,25;\rGate;1.234,5;0,125;3",
        "sep=;\nLabel;X;Y;Z\nCafé;1.5;−2.25;\nGate;1 234.5;.125;+3",
        "Survey of the yard, 3 May\n\n Z \tnote\tY\tX\tLABEL\n"
        "\told\t-2,25\t1,5\tCafé\n\t\t\t\t\n3\t\t0,125\t1234,5\tGate\n\n",
        'Name, x, y, z,\n"Café", 1.5, -2.25,,\nName,x,y,z,\nGate ,"1,234.5",1.25e-1,3.0,,,',
    ],
)
def test_a_table_as_people_save_it(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "x"),
    [("x,y\n1.234,2", 1.234), ("x;y\n1,234;2", 1.234), ("x;y\n1.234;2,5", 1234), ("x;y\n1.234;2.5", 1.234)],
)
def test_three_decimals_are_read_by_what_the_rest_of_the_table_shows(text, x):
    assert read(text)[0][1] == x


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Title\nlabel,x,y\n\nA,1,two", 'Row 4.*y "two" is not a number'),
        ("label,x,y\nA,nan,1", 'Row 2.*"nan"'),
        ("label,x,y\nA,1e99,1", "Row 2.*limit"),
        ("label,x,y\nA,,1", "Row 2.*empty"),
        ("label,x,y\nA,1,5,2,5", "Row 2 has more cells"),
        ("x;y\n1.234;2", "could be 1.234 or 1234"),
        ("label,x,y,X\nA,1,2,3", "two columns named x"),
        ("label,x,y,z (mm)\nA,1,2,3", "unit"),
        ("label,left,up\nA,1,2", "no header row"),
        ("label,x,y\n", "no rows"),
        ('x,y,label\n1,2,"open\n3,4,next', "unclosed quote"),
        ("label,x,y\nCafé,1,2".encode("cp1252"), "UTF-8"),
        (b"", "empty"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(SightlineError, match=cause):
        read(content)


@given(st.binary().filter(lambda content: b"x" not in content.lower()))
def test_bytes_without_a_header_are_refused(content):
    with pytest.raises(SightlineError, match=r'^"points\.csv" '):
        read(content)


@given(st.text('xyz,;\t\n\r"1.-e \0'))
def test_a_bad_row_is_named_whatever_follows_it(rest):
    with pytest.raises(SightlineError, match=r"^Row 2 has more cells"):
        read("label,x,y\nA,1,2,3\n" + rest)


@given(st.text("1,.-e '", max_size=8))
def test_a_cell_that_ends_in_a_letter_is_no_number(cell):
    with pytest.raises(SightlineError, match=r"^Row 2 .* is not a number"):
        read(f"x;y\n{cell}e;2")


places = st.tuples(*[st.floats(-1e6, 1e6).map(lambda value: round(value, 3))] * 3)
labels = st.text(st.one_of(st.sampled_from("=+-@'\", \t\r\n;"), st.characters(codec="utf-8"))).filter(
    lambda label: not re.search("(?i)total|sum|gesamt|average|mean|count", label)  # such rows are skipped
)


@given(st.lists(st.tuples(labels, places), min_size=1))
def test_what_is_written_stays_text_and_comes_back_unchanged(markers):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.csv"
        labels, numbers = zip(*markers)
        write_markers(path, labels, np.array(numbers), Located.COORDINATES, looks={})
        assert read(path.read_bytes()) == [(label, *place) for label, place in markers]
        with path.open(encoding="utf-8", newline="") as file:
            assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in csv.reader(file))


@pytest.mark.parametrize("start", "=+-@")
def test_a_label_that_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path, start):
    write_markers(tmp_path / "points.csv", [f"{start}A1"], np.array([(1, 2)]), Located.PIXELS, looks={})
    assert (tmp_path / "points.csv").read_text().splitlines()[1] == f'"\'{start}A1",1,2'


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    with pytest.raises(SightlineError, match="No space"), replacing(tmp_path / "old.csv") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "old")]


def test_a_table_of_pixels_has_no_heights():
    assert read("label,pixel_x,pixel_y,z\nA,1,2,high") == [("A", 1, 2, None)]


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions, and restricts links")
def test_a_rewritten_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    target = tmp_path / "private.csv"
    target.write_text("old")
    target.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(target)
    with replacing(tmp_path / "link.csv") as draft:
        draft.write_text("new")
    assert target.read_text() == "new" and target.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions")
def test_a_draft_is_an_ordinary_file_beside_its_target(tmp_path):
    ordinary = tmp_path / "ordinary.csv"
    ordinary.touch()
    target = tmp_path / ("long" * 62 + ".csv")
    with replacing(target) as draft:
        assert (draft.parent, draft.suffix) == (tmp_path, ".csv")
        draft.write_text("new")
    assert set(tmp_path.iterdir()) == {ordinary, target} and target.stat().st_mode == ordinary.stat().st_mode
