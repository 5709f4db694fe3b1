import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.formats.columns import BOX_SPELLINGS, Columns
from keepsight.formats.table import Table

NAMED = Columns({"video": "", "n": ""}, ["video", "n"], ["video"], needs_header=True)


def saved(folder, text):
    path = folder / "table.txt"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def videos_and_ns(path):
    return [(row.text("video"), row.number("n")) for row in Table(path, NAMED)]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,4\n",
        "1.5\t2\r\n3 4",
        "\ufeff1.5, 2\r3, 4\r",
        "\n1.5  2\n   \n3  4\n\n",
        "1,5;2\n3;4\n;;\n",
        "1,5\t2\n3\t4\n",
        '"1,5",2\n3,4\n',
        ",,1.5,2\n,,3,4\n",
        'Camera 2\n"Best" boxes\n1.5,2\n3,4\n',
        "```csv\n1.5,2\n3,4\n```\n",
        'Boxes,,\n# saved 2024\nx,y\n"1.5","2",\n3,4,\n,,\n',
    ],
)
def test_rows_as_people_save_them(tmp_path, text):
    assert [row.numbers() for row in Table(saved(tmp_path, text))] == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n\n3,four\n", "table.txt, line 3: a value is 'four'"),
        ("one,2,3,4\n3,4,5,6\n", "line 1: a value is 'one'"),
        ("1\t\t2\t3\n", "line 1: a value is ''"),
        ("\t2\t3\n1\t2\t3\n", "line 1: the first value is missing"),
        ('"1,200",2\n', "thousands or decimals; write 1200 or 1.2000"),
        ("1.204;150;17;50\n", "thousands or decimals"),
        ("1.204\t150\t17\t50\n", "thousands or decimals"),
        ("1.2.3;4;5;6\n", "a value is '1.2.3'"),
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
        [row.numbers() for row in Table(saved(tmp_path, text))]


@pytest.mark.parametrize(
    "text",
    [
        "video,n\na b.mp4,1.5\n",
        "\ufeffVideo ; N \r\n a b.mp4 ;1,5\r\n;\r\n",
        "My jobs\n\nn\tnote\tvideo\n1.5\ttake 1,2\ta b.mp4",
        'sep=,\n"video", "n",\n\n"a b.mp4", "1.5",\n',
    ],
)
def test_records_as_people_save_them(tmp_path, text):
    assert videos_and_ns(saved(tmp_path, text)) == [("a b.mp4", 1.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named video, n"),
        ("video,left\na,1\n", "no column named n;"),
        ("video,n,N\na,1,2\n", "line 1: two columns give n: 'n' and 'N'"),
        ("title\nvideo,n,\na,1,5\n", "line 3: more values than the header's 2 columns"),
        ('video,n\na,"1,200"\n', "line 2: n is '1,200'"),
        ("video,n\na\n", "line 2: n is ''"),
        ('video,n\na,1\n"b,2\nc,3\n', "line 3: a quotation mark"),
    ],
)
def test_a_bad_record_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        videos_and_ns(saved(tmp_path, text))


@given(
    rows=st.lists(st.tuples(st.text('ab;\t"\n é').map(str.strip), st.integers().map(float))),
    separator=st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("video", "n"), *rows])
    assert videos_and_ns(saved(tmp_path_factory.mktemp("table"), text.getvalue())) == rows


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("1.204,2", 1.204),
        ("1.204 2", 1.204),
        ("1.204;2\n0.5;2", 1.204),
        ("1,204;2\n0,5;2", 1.204),
        ("1.204\t2.000\t3.000\t4.000", 1.204),
        ('"1,204.5",2', 1204.5),
        ("1.204,5;2", 1204.5),
        ("1 204;2", 1204),
        ("1'204.5;2", 1204.5),
        ("1.204.000;2", 1204000),
    ],
)
def test_a_separator_in_a_number_is_read_where_it_can_mean_only_one_thing(tmp_path, text, first):
    assert next(iter(Table(saved(tmp_path, text)))).numbers()[0] == first


def test_text_says_nothing_of_how_numbers_are_written(tmp_path):
    with pytest.raises(ValueError, match="thousands or decimals"):
        videos_and_ns(saved(tmp_path, "video;n;version\n1.5;1.204;2.1\n"))


@given(
    box=st.tuples(*[st.integers(1, 3000).map(lambda number: number / 2)] * 4),
    form=st.sampled_from(
        [
            "x y w h",
            "bb_left bb_top bb_width bb_height",
            "X(px) Y(px) Width(px) Height(px)",
            "x1 y1 x2 y2",
            "x_min y_min x_max y_max",
            "Left Top Right Bottom",
            "center_x center_y width height",
            "xCentre yCentre w h",
        ]
    ),
    order=st.permutations(range(4)),
    separator=st.sampled_from(",;\t "),
    prefix=st.sampled_from(["", "# ", "My boxes\n\n"]),
)
def test_the_header_decides_what_a_box_is(tmp_path_factory, box, form, order, separator, prefix):
    x, y, width, height = values = box
    if "cent" in form.lower():
        values = x + width / 2, y + height / 2, width, height
    elif "w" not in form.lower():
        values = x, y, x + width, y + height
    lines = (separator.join(str(row[at]) for at in order) for row in (form.split(), values))
    path = saved(tmp_path_factory.getbasetemp(), prefix + "\n".join(lines))
    assert [row.box() for row in Table(path, Columns(BOX_SPELLINGS))] == [box]
