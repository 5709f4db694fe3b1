import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.batch.jobs import read_jobs
from keepsight.project.marks import MarkedObject

HEADER = "video,x,y,width,height,object,label,frame\n"


def jobs(folder, text):
    (folder / "jobs.csv").write_text(text, encoding="utf-8")
    return read_jobs(folder / "jobs.csv")


def test_rows_become_objects_and_corrections_of_one_job_per_video(tmp_path):
    first, second = jobs(
        tmp_path,
        HEADER + "a.mp4,1,2,3,4,ball,,\nin/b.mp4,1,2,3,4\n./a.mp4,5,6,7,8,ball,toy,9.0\n"
        "a.mp4,1,1,2,2,,cat,3\n",
    )
    assert (first.video, second.video) == (tmp_path / "a.mp4", tmp_path / "in" / "b.mp4")
    assert first.objects() == [
        MarkedObject("ball", {0: (1, 2, 3, 4), 9: (5, 6, 7, 8)}, "toy"),
        MarkedObject("object3", {3: (1, 1, 2, 2)}, "cat"),
    ]
    assert second.objects() == [MarkedObject("object", {0: (1, 2, 3, 4)})]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.mp4,1,2,wide,4", "line 2: width is 'wide'"),
        ("a.mp4,1,2,nan,4", "line 2: .*finite"),
        ("a.mp4,1,2,3,4,,,1.5", "line 2: frame is '1.5'"),
        ("a.mp4,1,2,3,4,,,-1", "line 2: .*whole numbers from 0"),
        (",1,2,3,4", "line 2: the video is empty"),
        ("a.mp4,1,2,3,4,b\na.mp4,5,6,7,8,b", "line 3: 'b' already has a box on frame 0"),
        ("a.mp4,1,2,3,4,b,cat\na.mp4,5,6,7,8,b,dog,1", "line 3: 'b' is already labelled 'cat'"),
        ("a.mp4,1,2,3,4\na.mp4,5,6,7,8,object1,,4", "line 2: .*'object1'"),
    ],
)
def test_a_bad_row_spoils_only_its_own_job(tmp_path, rows, message):
    bad, good = jobs(tmp_path, f"{HEADER}{rows}\nb.mp4,1,2,3,4\n")
    assert len(good.objects()) == 1
    with pytest.raises(ValueError, match=message):
        bad.objects()


def test_an_accent_is_the_same_however_it_was_typed(tmp_path):
    (job,) = jobs(tmp_path, HEADER + "a.mp4,1,2,3,4,Zo\u00eb\na.mp4,1,2,3,4,Zoe\u0308,,5\n")
    assert [(marked.name, list(marked.marks)) for marked in job.objects()] == [("Zoë", [0, 5])]


def test_a_file_without_jobs_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no jobs"):
        jobs(tmp_path, HEADER)


def test_tables_are_named_after_their_videos(tmp_path):
    videos = ["one/a.mp4", "two/A.mp4", "../b.mp4"]
    found = jobs(tmp_path, HEADER + "".join(f"{video},1,2,3,4\n" for video in videos))
    assert [job.stem for job in found] == ["one-a", "two-A", "b"]


@given(
    st.sets(
        st.tuples(
            st.sampled_from(["", "a/", "A/", "b/a/", "../"]),
            st.sampled_from(["a", "A", "a-a"]),
            st.sampled_from([".mp4", ".avi"]),
        ).map("".join),
        min_size=1,
    )
)
def test_no_two_videos_share_a_table(tmp_path_factory, videos):
    text = HEADER + "".join(f"{video},1,2,3,4\n" for video in videos)
    stems = {job.stem.lower() for job in jobs(tmp_path_factory.mktemp("jobs"), text)}
    assert len(stems) == len(videos)
    assert not any("/" in stem for stem in stems)


@pytest.mark.parametrize("column", ["Frame #", "frame_no", "FrameNumber", " Frame index "])
def test_other_spellings_of_frame_are_understood(tmp_path, column):
    (job,) = jobs(tmp_path, f"Video,xmin,ymin,xmax,ymax,{column}\na.mp4,1,2,4,6,30\n")
    assert job.objects() == [MarkedObject("object", {30: (1, 2, 3, 4)})]


@pytest.mark.parametrize(
    "columns",
    [
        *("start_frame", "frames", "init frame", "frme", "Frame (from 1)", "time (s)", "lable"),
        *("name", "fps", "method", "frame,frame", "frame,Frame #", "frame,start_frame"),
        *("frame,end_frame", "frame,frame rate"),
    ],
)
def test_a_column_that_could_change_the_result_is_refused_by_name(tmp_path, columns):
    with pytest.raises(ValueError, match=r"jobs\.csv, line 1: ") as caught:
        jobs(tmp_path, f"video,x,y,width,height,{columns}\na.mp4,1,2,3,4,30\n")
    assert repr(columns.split(",")[-1]) in str(caught.value)


def test_notes_are_left_alone(tmp_path):
    header = "#,video,x,y,width,height,notes,camera id,date,subject,project,frame,time\n"
    (job,) = jobs(tmp_path, header + '1,a.mp4,1,2,3,4,"two\nlines; one, two",7,1/2/24,A,B,9,0:01\n')
    assert job.objects() == [MarkedObject("object", {9: (1, 2, 3, 4)})]


@pytest.mark.parametrize("row", ["v.mp4;1.204;150;17;50;2", "v.mp4;204;150;17;50;2.000"])
def test_a_point_that_may_separate_thousands_is_refused(tmp_path, row):
    (job,) = jobs(tmp_path, f"video;x;y;width;height;frame\n{row}\n")
    with pytest.raises(ValueError, match=r"line 2: .* thousands or decimals"):
        job.objects()


def test_rows_above_the_header_are_not_dropped(tmp_path):
    with pytest.raises(ValueError, match="no column named video"):
        jobs(tmp_path, f"a.mp4,1,2,3,4\n{HEADER}b.mp4,1,2,3,4\n")
