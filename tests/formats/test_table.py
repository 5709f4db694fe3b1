import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.formats.table import read_records, read_rows


def saved(folder, text):
    path = folder / "table.txt"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def videos_and_xs(path):
    return [(row.text("video"), row.number("x")) for row in read_records(path, ["video", "x"])]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,4\n",
        "1.5\t2\r\n3 4",
        "\ufeff1.5, 2\r3, 4\r",
        "\n1.5  2\n   \n3  4\n\n",
        "1,5;2\n3;4\n;;\n",
        "1,5\t2\n3\t4\n",
        "```csv\n1.5,2\n3,4\n```\n",
        'Boxes,,\n# saved 2024\nx,y\n"1.5","2",\n3,4,\n,,\n',
    ],
)
def test_rows_as_people_save_them(tmp_path, text):
    assert [row.numbers() for row in read_rows(saved(tmp_path, text))] == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n\n3,four\n", "table.txt, line 3: a value is 'four'"),
        ("one,2\n3,4\n", "line 1: a value is 'one'"),
        ("1,2\nend\n", "line 2"),
        ("1,2\n#DIV/0!,4\n", "line 2: a value is '#DIV/0!'"),
        ("1,,2\n", "line 1: a value is ''"),
        ("1,5 2,5\n", "line 1: a value is '5 2'"),
        ("1,200;2\n", "thousands or decimals"),
        ("1.200;2,5\n", "thousands or decimals"),
        ("1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        [row.numbers() for row in read_rows(saved(tmp_path, text))]


@pytest.mark.parametrize(
    "text",
    [
        "video,x\na b.mp4,1.5\n",
        "\ufeffVideo ; X \r\n a b.mp4 ;1,5\r\n;\r\n",
        "My jobs\n\nx\tnote\tvideo\n1.5\ttake 1,2\ta b.mp4",
        'sep=,\n"video", "x",\n\n"a b.mp4", "1.5",\n',
    ],
)
def test_records_as_people_save_them(tmp_path, text):
    assert videos_and_xs(saved(tmp_path, text)) == [("a b.mp4", 1.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named video, x"),
        ("video,left\na,1\n", "no column named x;"),
        ("video,x,x\na,1,2\n", "line 1: two columns are named x"),
        ("title\nvideo,x,\na,1,5\n", "line 3: more values than the header's 2 columns"),
        ('video,x\na,"1,200"\n', "line 2: x is '1,200'"),
        ("video,x\na\n", "line 2: x is ''"),
        ('video,x\na,1\n"b,2\nc,3\n', "line 3: a quotation mark"),
    ],
)
def test_a_bad_record_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        videos_and_xs(saved(tmp_path, text))


@given(
    rows=st.lists(st.tuples(st.text('ab;\t"\n é').map(str.strip), st.floats(allow_nan=False))),
    separator=st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("video", "x"), *rows])
    assert videos_and_xs(saved(tmp_path_factory.mktemp("table"), text.getvalue())) == rows
