import io

import numpy as np
import pytest
from PIL import Image

from keepsight.evaluation.datasets import find_clips
from keepsight.evaluation.regions import read_boxes
from tests.clips import number_of, numbered, write_video

BOX = "10,20,30,40\n"


def lay_out(root, texts, images=None):
    """`images` maps a pattern to numbers. Each image shows its number, modulo 8."""
    encoded = [io.BytesIO() for _ in range(8)]
    for frame, buffer in zip(numbered(8), encoded, strict=True):
        Image.fromarray(frame).save(buffer, "JPEG")
    contents = {name: text.encode() for name, text in texts.items()}
    for pattern, numbers in (images or {}).items():
        contents |= {pattern % number: encoded[number % 8].getvalue() for number in numbers}
    for name, content in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def read(dataset, **options):
    return {entry.name: entry.read() for entry in find_clips(dataset, **options)}


def shown(clip):
    return [number_of(frame) for frame in clip.arrays()]


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3,4\n5,6,7,8.5\n",
        "1\t2\t3\t4\r\n5 6 7 8.5\r\n",
        "\ufeff1, 2, 3, 4\n\n5, 6, 7, 8.5\n\n",
        "x;y;w;h\n1;2;3;4\n5;6;7;8,5",
        "xmin,ymin,xmax,ymax\n1,2,4,6\n5,6,12,14.5",
        "frame,cx,cy,w,h,note\n1,2.5,4,3,4,start\n2,8.5,10.25,7,8.5",
        "x1,y1,x2,y2,x3,y3,x4,y4\n1,2,4,2,4,6,1,6\n5,10,8,6,12,10,8,14.5\n",
        "m1,2,3,4,0,12\n5,10,8,6,12,10,8,14.5\n",
    ],
)
def test_ground_truth_in_every_spelling(tmp_path, text):
    lay_out(tmp_path, {"truth.txt": text})
    assert read_boxes(tmp_path / "truth.txt").tolist() == [[1, 2, 3, 4], [5, 6, 7, 8.5]]


@pytest.mark.parametrize(
    "row", ["NaN,NaN,NaN,NaN", "1,nan,3,4", "0,0,0,0", "0", "nan," * 8, "m0,0,0,0,0", "-1 -1 -1 -1"]
)
def test_absent_rows(tmp_path, row):
    lay_out(tmp_path, {"truth.txt": BOX + row})
    assert np.isnan(read_boxes(tmp_path / "truth.txt")).tolist() == [[False] * 4, [True] * 4]


@pytest.mark.parametrize("row", ["1,2,3", "1,2,3,4,5", "1,2,x,4", "1,2,inf,4", "2", "1,,3,4"])
def test_a_bad_row_is_named_by_file_and_line(tmp_path, row):
    lay_out(tmp_path, {"truth.txt": f"{BOX}\n{row}"})
    with pytest.raises(ValueError, match=r"truth\.txt, line 3: "):
        read_boxes(tmp_path / "truth.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,x,y,w,h\n1,1,2,3,4\n3,1,2,3,4", "line 3: frame 3 follows frame 1"),
        ("x,y,w,h,is_visible\n1,2,3,4,0", "line 1: the column 'is_visible'"),
        ("links,oben,rechts,unten\n1,2,3,4", "line 1: no column named x, y, width, height"),
        ("links oben rechts unten\n1 2 3 4", "line 1: no column named x, y, width, height"),
        ("x0,y0,x1,y1,w,h\n1,2,4,6,3,4", "line 1: two columns give x"),
        ("x,y,w (%),h (%)\n1,2,3,4", "line 1: no column named width, height"),
    ],
)
def test_a_header_that_is_not_understood_is_refused(tmp_path, text, cause):
    lay_out(tmp_path, {"truth.txt": text})
    with pytest.raises(ValueError, match=cause):
        read_boxes(tmp_path / "truth.txt")


def test_otb(tmp_path):
    lay_out(
        tmp_path,
        {
            "BlurCar1/groundtruth_rect.txt": BOX * 2,
            "David/groundtruth_rect.txt": BOX * 471,
            "Human4/groundtruth_rect.1.txt": "",
            "Human4/groundtruth_rect.2.txt": BOX,
            "Jogging/groundtruth_rect.1.txt": BOX,
            "Jogging/groundtruth_rect.2.txt": "1,2,3,4",
        },
        {
            "BlurCar1/img/%04d.jpg": [247, 248],
            "David/img/%04d.jpg": range(1, 771),
            "Human4/img/%04d.jpg": [1],
            "Jogging/img/%04d.jpg": [1],
        },
    )
    clips = read(tmp_path)
    assert list(clips) == ["BlurCar1", "David", "Human4", "Jogging.1", "Jogging.2"]
    assert clips["David"].frames == range(299, 770)
    assert clips["Jogging.2"].truth.tolist() == [[1, 2, 3, 4]]
    assert (clips["Jogging.2"].attributes, clips["Human4"].origin) == (("OCC", "DEF", "OPR"), 1)
    assert list(read(tmp_path, only=["jogging-2"])) == ["Jogging.2"]
    assert list(read(tmp_path / "BlurCar1")) == ["BlurCar1"]


def test_a_set_that_only_shares_a_name_with_otb_gets_no_attributes(tmp_path):
    lay_out(tmp_path, {f"{name}/groundtruth_rect.txt": BOX for name in ("Car2", "Yacht", "Zebra")})
    assert [entry.attributes for entry in find_clips(tmp_path)] == [(), (), ()]


def test_tc128(tmp_path):
    texts = {"Cup/Cup_gt.txt": BOX * 3, "Cup/Cup_frames.txt": "4,6", "Cup/Cup_att.txt": "BC"}
    lay_out(tmp_path, texts, {"Cup/img/%04d.jpg": range(2, 8)})
    assert shown(read(tmp_path)["Cup"]) == [4, 5, 6]


def test_uav123(tmp_path):
    lay_out(
        tmp_path,
        {
            "anno/UAV123/car16_1.txt": BOX * 414 + "NaN,NaN,NaN,NaN",
            "anno/UAV123/att/car16_1.txt": "1,0,1",
            "anno/UAV20L/car16.txt": BOX * 420,
            "anno/UAV123_10fps/truck4_2.txt": BOX * 229,
        },
        {
            "data_seq/UAV123/car16/%06d.jpg": range(1, 421),
            "data_seq/UAV123_10fps/truck4/%06d.jpg": range(1, 422),
        },
    )
    (clip,) = read(tmp_path).values()
    assert (clip.name, clip.frames, clip.present.sum()) == ("car16_1", range(415), 414)
    assert read(tmp_path / "anno/UAV20L")["car16"].frames == range(420)
    assert read(tmp_path / "anno/UAV123_10fps")["truck4_2"].frames == range(192, 421)


def test_lasot(tmp_path):
    texts = {
        "cat/cat-1/groundtruth.txt": BOX * 4,
        "cat/cat-1/full_occlusion.txt": "0,1,0,0",
        "cat/cat-1/out_of_view.txt": "0,0,0,1",
        "cat/cat-2/groundtruth.txt": BOX,
        "testing_set.txt": "\ufeffcat-1\r\n\r\n",
    }
    lay_out(tmp_path, texts, {"cat/cat-1/img/%08d.jpg": range(1, 5)})
    assert [entry.name for entry in find_clips(tmp_path)] == ["cat-1", "cat-2"]
    (clip,) = read(tmp_path / "testing_set.txt").values()
    assert clip.present.tolist() == [True, False, True, False]


def test_got10k(tmp_path):
    lay_out(
        tmp_path,
        {
            "val/list.txt": "GOT-10k_Val_000001",
            "val/GOT-10k_Val_000001/groundtruth.txt": BOX * 3,
            "val/GOT-10k_Val_000001/cover.label": "8\n0\n1\n",
            "test/list.txt": "GOT-10k_Test_000001",
            "test/GOT-10k_Test_000001/groundtruth.txt": BOX,
            "test/GOT-10k_Test_000001/GOT-10k_Test_000001.mp4": "",
        },
        {
            "val/GOT-10k_Val_000001/%08d.jpg": [1, 2, 3],
            "test/GOT-10k_Test_000001/%08d.jpg": [1, 2],
        },
    )
    (val,), (test,) = read(tmp_path / "val").values(), read(tmp_path / "test").values()
    assert (val.present.tolist(), val.origin, val.withheld) == ([True, False, True], 0, False)
    assert (shown(test), test.withheld) == ([1, 2], True)
    with pytest.raises(ValueError, match="several sets"):
        find_clips(tmp_path)


def test_vot(tmp_path):
    lay_out(
        tmp_path,
        {
            "list.txt": "new\nold\nown\n",
            "new/groundtruth.txt": "m1,2,3,4,0,12\n0\n",
            "old/groundtruth.txt": "1,2,4,2,4,6,1,6\n",
            "own/groundtruth.txt": "1,2,3,4\n",
            "own/sequence": "fps=30\nchannels.color=rgb/%08d.jpg\n",
            "unlisted/groundtruth.txt": BOX,
        },
        {"new/color/%08d.jpg": [1, 2], "old/%08d.jpg": [1], "own/rgb/%08d.jpg": [1]},
    )
    clips = read(tmp_path)
    assert [shown(clip) for clip in clips.values()] == [[1, 2], [1], [1]]
    assert {(*clip.truth[0], clip.origin) for clip in clips.values()} == {(1, 2, 3, 4, 0)}


def test_a_video_beside_its_ground_truth(tmp_path):
    lay_out(tmp_path, {"mine/groundtruth_rect.txt": BOX * 3})
    write_video(tmp_path / "mine" / "take.MP4", numbered(3))
    assert shown(read(tmp_path)["mine"]) == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "truth", "message"),
    [
        ("Mine", BOX * 2, "has 2 rows, but .* has 3 frames"),
        ("Mine", BOX * 4, "has 4 rows, but .* has 3 frames"),
        ("Mine", BOX, "has 1 rows, but .* has 3 frames"),
        ("Football1", BOX * 2, "the documented range, 1 to 74, does not fit"),
        ("Mine", "0,0,0,0\n" + BOX * 2, "the first row must be a box"),
        ("Mine", "", "the first row must be a box"),
    ],
)
def test_frames_are_never_cut_silently(tmp_path, name, truth, message):
    lay_out(tmp_path, {f"{name}/groundtruth_rect.txt": truth}, {f"{name}/img/%d.jpg": [1, 2, 3]})
    with pytest.raises(ValueError, match=message):
        read(tmp_path)


def test_a_folder_that_is_no_data_set_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no clips"):
        find_clips(tmp_path)
    lay_out(tmp_path, {"a/x/groundtruth.txt": BOX, "b/x/groundtruth.txt": BOX})
    with pytest.raises(ValueError, match="same name"):
        find_clips(tmp_path)
    with pytest.raises(ValueError, match="no clip named 'y'"):
        find_clips(tmp_path, ["y"])


def test_real_clips(footage):
    (clip,) = read(footage / "original").values()
    assert (clip.frames, clip.frame_size) == (range(120), (360, 240))
    assert all(entry.attributes for entry in find_clips(footage / "otb"))
    assert not any(entry.attributes for entry in find_clips(footage / "drone"))
