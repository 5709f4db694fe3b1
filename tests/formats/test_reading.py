import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keepsight
from keepsight.formats import read_marks, save
from tests.clips import moving_square, write_video
from tests.results import track_of, tracks_of, with_gap

CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><job><size>30</size></job><original_size><width>160</width><height>120</height></original_size></meta>
<track id="4" label="car" source="manual">
  <box frame="0" keyframe="1" outside="0" xtl="20.00" ytl="30.00" xbr="44.00" ybr="54.00"></box>
  <box frame="1" keyframe="0" outside="0" xtl="99.00" ytl="99.00" xbr="123.00" ybr="123.00"></box>
  <box frame="20" keyframe="1" outside="0" xtl="60.00" ytl="50.00" xbr="84.00" ybr="74.00"></box>
  <box frame="25" keyframe="1" outside="1" xtl="60.00" ytl="50.00" xbr="84.00" ybr="74.00"></box>
</track>
</annotations>"""
MOT = "1,4,21,31,24,24,1,-1,-1,-1\n21,4,61,51,24,24,1,-1,-1,-1\n"
ROW = "1,4,21,31,24,24\n"
SHAPE = """<track id="5" label="van" source="manual">
  <box frame="6" keyframe="1" outside="0" xtl="20" ytl="30" xbr="44" ybr="54"></box>
  <box frame="7" keyframe="1" outside="1" xtl="20" ytl="30" xbr="44" ybr="54"></box>
</track></annotations>"""
SHAPES = f"<annotations>{SHAPE}"
KEYFRAMES = {0: (20, 30, 24, 24), 20: (60, 50, 24, 24)}


@pytest.fixture
def read(tmp_path):
    def from_text(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_marks(tmp_path / name)

    return from_text


def test_cvat_keyframes_are_marks_and_outside_is_gone(read, tmp_path):
    marks = read("a.XML", CVAT)
    (car,) = marks.objects
    assert (car.name, car.label, car.marks) == ("car 4", "car", KEYFRAMES | {25: None})
    with pytest.raises(ValueError, match="160x120"):
        marks.check("other.mp4", (320, 240))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("annotations.xml", CVAT)
    assert read_marks(tmp_path / "a.zip") == marks


def test_a_turned_cvat_box_becomes_an_upright_one(read):
    text = CVAT.replace('xbr="44.00"', 'xbr="64.00" rotation="90"')
    assert read("a.xml", text).objects[0].marks[0] == (30, 20, 24, 44)


@pytest.mark.parametrize(
    "text",
    [
        MOT,
        "\ufeff" + MOT.replace("\n", "\r\n\r\n"),
        MOT.replace(",", " "),
        MOT.replace(",", ";").replace(";24;", ";24,0;"),
        "Camera two\nframe,id,x,y,w,h,conf,x,y,z\n" + MOT,
        "21.0,4.0,61,51,24,24\n1,4,21,31,24,24\n",
        MOT.replace(",21,31,", ',"21,0",31,'),
        "frame id x1 y1 x2 y2\n1 4 21 31 45 55\n21 4 61 51 85 75\n",
        "frame,id,center_x,center_y,w,h\n1,4,33,43,24,24\n21,4,73,63,24,24\n",
        "# track_id,frame,x,y,w,h\n4,1,21,31,24,24\n4,21,61,51,24,24\n",
        "frame,id,x,y,w,h,conf,area\n1,4,21,31,24,24,0,576\n21,4,61,51,24,24,1,576\n",
    ],
)
def test_mot_as_people_save_it(read, text):
    (marked,) = read("a.txt", text).objects
    assert (marked.name, marked.label, marked.marks) == ("4", "object", KEYFRAMES)


def test_mot_ground_truth_has_classes_and_ignored_rows(read, tmp_path):
    text = "1,1,5,5,9,9,1,2,1\n1,2,5,5,9,9,0,1,1\n1,3,5,5,9,9,1,7,0.5\n"
    (tmp_path / "labels.txt").write_text("car\nvan\n")
    assert [(o.name, o.label) for o in read("gt.txt", text).objects] == [
        ("1", "van"),
        ("3", "class 7"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", ROW + "0,4,1,1,9,9", "line 2: the frame is 0"),
        ("a.txt", ROW + "2,-1,1,1,9,9", "line 2: the id is -1"),
        ("a.txt", ROW + "1,4,1,1,9,9", "line 2: id 4 has two boxes on frame 1"),
        ("a.txt", ROW + "2,4,1,1,0,9", "line 2: the box needs"),
        ("a.txt", ROW + "2,4,21,5,31,9,9", "line 2: 7 values, but the first row has 6"),
        ("a.txt", '1,4,"1,200",31,24,24', "line 1: x is '1,200', which may hold thousands"),
        ("a.txt", "1\t4\t\t31\t24\t24\t1\t1\t1", "line 1: x is ''"),
        ("a.txt", "20,30,24,24", "line 1: 4 values"),
        ("a.csv", "Bild,Nr,Links,Oben,Rechts,Unten\n" + ROW, "line 1: no column named frame, id"),
        ("a.csv", "frame,id,x,y,w,h,outside\n" + ROW, "line 1: the column 'outside'"),
        ("a.xml", SHAPES, "only boxes from Shape mode"),
        (
            "a.xml",
            CVAT.replace("<job><size>30</size></job>", "<task/><task/>"),
            "a project of 2 videos",
        ),
        ("a.txt", "", "no boxes"),
        ("a.xml", CVAT[:400], "not valid XML"),
        ("a.xml", CVAT.replace('xtl="20.00"', ""), "track 4, frame 0: its box has no 'xtl'"),
        ("a.xml", CVAT.replace('"20"', '"0"'), "frame 0: it has two boxes"),
        ("a.xml", "<annotations><image><box/></image></annotations>", "CVAT for video"),
        ("a.zip", MOT, "cannot be unzipped"),
        ("a.mp4", MOT, "marks come from"),
    ],
)
def test_a_fault_is_named_with_its_file(read, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read(name, text)


eighths = st.integers(16, 800).map(lambda number: number / 8)


@given(st.lists(st.tuples(st.tuples(*[eighths] * 4), st.booleans()), min_size=1, max_size=12))
def test_exports_come_back_as_the_same_boxes(tmp_path_factory, rows):
    boxes, visible = zip(*rows, ((1, 2, 3, 4), True), strict=True)
    tracks = tracks_of(track_of(boxes, "9", '<car & "van">', visible))
    expected = {frame: box for frame, box in enumerate(boxes) if visible[frame]}
    gone = {frame + 1: None for frame in expected if not (*visible, True)[frame + 1]}
    for name, format, marks in (("a.zip", "mot", expected), ("a.xml", "cvat", expected | gone)):
        path = tmp_path_factory.getbasetemp() / name
        save(tracks, path, format)
        (marked,) = read_marks(path).objects
        assert (marked.name, marked.label, marked.marks) == ("9", '<car & "van">', marks)


def test_a_table_of_results_is_not_mistaken_for_mot(tmp_path):
    save(tracks_of(with_gap("1")), tmp_path / "a.csv")
    with pytest.raises(ValueError, match="no column named id"):
        read_marks(tmp_path / "a.csv")


@pytest.mark.parametrize(("name", "text", "last"), [("a.xml", CVAT, 24), ("a.txt", MOT, 29)])
def test_sparse_labels_become_dense_ones(read, tmp_path, name, text, last):
    frames, boxes = moving_square()
    (track,) = keepsight.track(write_video(tmp_path / "a.mp4", frames), read(name, text)).values()
    assert np.flatnonzero(track.visible).tolist() == list(range(last + 1))
    np.testing.assert_allclose(track.boxes[: last + 1], boxes[: last + 1], atol=2)


def test_a_header_names_classes_and_flags(read):
    header = "frame,id,x,y,w,h,conf,class,visibility\n"
    marks = read("a.csv", header + "1,1,5,5,9,9,1,car,1\n1,2,5,5,9,9,0,van,1\n1,3,5,5,9,9,1,2,1")
    assert [(o.name, o.label) for o in marks.objects] == [("1", "car"), ("3", "class 2")]


def test_text_in_another_encoding_is_named_with_its_own_file(read, tmp_path):
    (tmp_path / "labels.txt").write_bytes("Müller".encode("cp1252"))
    with pytest.raises(ValueError, match=r"^\S*labels\.txt: not UTF-8"):
        read("gt.txt", "1,1,5,5,9,9,1,1,1")
    assert read("results.txt", MOT).objects[0].label == "object"
    text = CVAT.replace("car", "Müller")
    (tmp_path / "a.xml").write_bytes(text.encode("cp1252"))
    with pytest.raises(ValueError, match=r"a\.xml: not UTF-8"):
        read_marks(tmp_path / "a.xml")
    (tmp_path / "a.xml").write_bytes(text.replace("utf-8", "windows-1252").encode("cp1252"))
    assert read_marks(tmp_path / "a.xml").objects[0].label == "Müller"


@pytest.mark.parametrize("step", [1, 5])
def test_boxes_from_cvats_shape_mode_are_left_out(read, caplog, step):
    meta = f"<stop_frame>29</stop_frame><frame_filter>step={step}</frame_filter></job>"
    shape = SHAPE.replace('"6"', '"5"').replace('"7"', f'"{5 + step}"')
    marks = read("a.xml", CVAT.replace("</job>", meta).replace("</annotations>", shape))
    assert [marked.name for marked in marks.objects] == ["car 4"]
    assert "Left out 1 drawn in Shape mode" in caplog.text


def test_our_own_track_of_one_frame_is_no_shape(tmp_path):
    save(tracks_of(track_of([(1, 2, 3, 4)] * 2, visible=[True, False])), tmp_path / "a.xml")
    assert read_marks(tmp_path / "a.xml").objects[0].marks == {0: (1, 2, 3, 4), 1: None}


def test_where_tracking_merely_stopped_nothing_is_gone(tmp_path):
    whole, cut = with_gap("whole"), with_gap("cut")
    cut.scores[5:10] = np.nan
    save(tracks_of(whole, cut, frame_count=100), tmp_path / "a.xml")
    marks = read_marks(tmp_path / "a.xml")
    gone = [[frame for frame, box in each.marks.items() if not box] for each in marks.objects]
    assert gone == [[5], []]


def test_an_export_keeps_to_the_frames_of_the_cvat_task(read, tmp_path):
    meta = "<start_frame>5</start_frame><stop_frame>22</stop_frame><frame_filter>step=5"
    text = CVAT.replace("</job>", f"{meta}</frame_filter></job>")
    read("a.xml", text).save(tmp_path / "marks.json")
    video = write_video(tmp_path / "a.mp4", moving_square()[0])
    save(keepsight.track(video, read_marks(tmp_path / "marks.json")), tmp_path / "dense.xml")
    dense = read_marks(tmp_path / "dense.xml")
    assert (list(dense.objects[0].marks), dense.task_frames) == ([5, 10, 15, 20], range(5, 23, 5))
