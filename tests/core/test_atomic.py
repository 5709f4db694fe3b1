import errno
import os
import stat
import subprocess
import sys

import pytest

from keepsight.core.atomic import atomic_write, check_destination, remove_stale_drafts

posix = pytest.mark.skipif(os.name != "posix", reason="links, modes and devices of POSIX")


def write(path, text, then=None):
    with atomic_write(path) as draft:
        draft.write_text(text)
        if then:
            raise then


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_an_interrupted_write_leaves_the_earlier_result_and_no_draft(tmp_path, error):
    path = tmp_path / "new" / "out.csv"
    write(path, "earlier")
    with pytest.raises(type(error)) as caught:
        write(path, "half", then=error)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]
    assert isinstance(error, KeyboardInterrupt) or caught.value.filename == str(path)


def test_a_killed_write_leaves_the_earlier_result(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    script = (
        "import os, sys; from keepsight.core.atomic import atomic_write\n"
        "with atomic_write(sys.argv[1]) as draft: draft.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "earlier"


@posix
def test_only_the_drafts_of_dead_processes_are_removed(tmp_path):
    script = (
        "import os, sys; from keepsight.core.atomic import atomic_write\n"
        "with atomic_write(sys.argv[1]) as draft: draft.mkdir(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "set"])
    mine, elsewhere, old = (
        tmp_path / f".keepsight-{name}"
        for name in ("notes.txt", "00000000-1-00000000.csv", "00000000-1-11111111.csv")
    )
    for file in (mine, elsewhere, old):
        file.touch()
    os.utime(old, (0, 0))
    with atomic_write(tmp_path / "out.csv") as draft:
        draft.touch()
        assert len(list(tmp_path.iterdir())) == 5
        remove_stale_drafts(tmp_path)
        assert set(tmp_path.iterdir()) == {mine, elsewhere, draft}


@posix
def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write(link, "new")
    assert link.is_symlink()
    assert real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe, "through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_a_file_never_replaces_a_folder(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "work").touch()
    with pytest.raises(OSError, match="folder"):
        write(tmp_path / "folder", "text")
    assert (tmp_path / "folder" / "work").exists()


def test_an_input_is_refused_as_the_output_under_any_spelling(tmp_path):
    video = tmp_path / "in" / "a.mp4"
    write(video, "video")
    os.link(video, tmp_path / "same.mp4")
    for output in (
        video,
        video.parent / ".." / "in" / "a.mp4",
        tmp_path / "same.mp4",
        video.parent,
    ):
        with pytest.raises(ValueError, match="would replace the input"):
            check_destination(output, None, video)
    with pytest.raises(ValueError, match="not a writable folder"):
        check_destination(video / "out.csv")
