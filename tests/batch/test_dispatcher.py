import logging
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from keepsight.batch import executors
from keepsight.batch.dispatcher import Dispatcher, Outcome
from keepsight.batch.task import Task, file_fingerprint
from keepsight.formats.outputs import Output


def write(text, draft):
    draft.write_text(text)
    if text == "fail":
        raise ValueError("no good")
    if text == "bug":
        raise KeyError("oops")
    if text == "crash":
        os._exit(9)
    if text == "warn":
        logging.getLogger("keepsight").warning("frame 3 is damaged")


def run(folder, texts, workers=None):
    tasks = [
        Task(name, [Output(folder / f"{name}.txt", name)], text, partial(write, text))
        for name, text in texts.items()
    ]
    outcome = Outcome()
    with ThreadPoolExecutor(2) as threads, Dispatcher(workers or threads) as dispatcher:
        dispatcher.run(tasks, outcome)
    return outcome


def test_only_what_changed_or_vanished_is_done_again(tmp_path):
    assert run(tmp_path, {"a": "1", "b": "2", "c": "3"}) == Outcome(done=3)
    (tmp_path / "c.txt").unlink()
    assert run(tmp_path, {"a": "1", "b": "new", "c": "3"}) == Outcome(done=2, skipped=1)
    assert [(tmp_path / f"{name}.txt").read_text() for name in "abc"] == ["1", "new", "3"]


@pytest.mark.parametrize("text", ["1", "new"])
def test_an_edited_output_is_kept_and_not_taken_as_finished(tmp_path, text):
    run(tmp_path, {"a": "1"})
    (tmp_path / "a.txt").write_text("2")
    assert "was changed after keepsight wrote it" in run(tmp_path, {"a": text}).failures["a"]
    assert (tmp_path / "a.txt").read_text() == "2"


def test_an_emptied_output_is_written_again_and_a_copied_one_is_not(tmp_path):
    run(tmp_path / "here", {"a": "1", "b": "2"})
    (tmp_path / "here" / "a.txt").write_text("")
    shutil.copytree(tmp_path / "here", tmp_path / "there", copy_function=shutil.copy)
    assert run(tmp_path / "there", {"a": "1", "b": "2"}) == Outcome(done=1, skipped=1)
    assert (tmp_path / "there" / "a.txt").read_text() == "1"


def test_a_failure_is_named_and_keeps_the_earlier_output(tmp_path):
    run(tmp_path, {"a": "1"})
    outcome = run(tmp_path, {"a": "fail", "b": "bug", "c": "3"})
    assert outcome.failures.pop("b").startswith("KeyError: 'oops' (test_dispatcher.py, line ")
    assert outcome == Outcome(done=1, failures={"a": "no good"})
    assert {file.stem: file.read_text() for file in tmp_path.glob("*.txt")} == {"a": "1", "c": "3"}


def test_a_stop_between_receipt_and_rename_does_not_pass_the_old_output_as_new(
    tmp_path, monkeypatch
):
    run(tmp_path, {"a": "old"})
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda a, b: 1 / 0 if b.suffix == ".txt" else a.rename(b))
        assert list(run(tmp_path, {"a": "newer"}).failures) == ["a"]
    assert run(tmp_path, {"a": "newer"}) == Outcome(done=1)
    assert (tmp_path / "a.txt").read_text() == "newer"


def test_a_task_that_kills_its_process_fails_alone_and_warnings_come_back(tmp_path, caplog):
    outcome = run(tmp_path, {"a": "crash", "b": "2", "c": "3", "d": "warn"}, workers=1)
    assert (outcome.done, list(outcome.failures)) == (3, ["a"])
    assert "worker process died" in outcome.failures["a"]
    assert {file.name for file in tmp_path.iterdir()} == {".finished", "b.txt", "c.txt", "d.txt"}
    assert caplog.messages.count("frame 3 is damaged") == 1


def test_a_warning_in_this_process_is_heard_once(tmp_path, caplog):
    run(tmp_path, {"a": "warn"})
    assert caplog.messages == ["frame 3 is damaged"]


def test_a_folder_changes_with_any_file_in_it(tmp_path):
    (tmp_path / "1.png").write_text("a")
    before = file_fingerprint(tmp_path)
    (tmp_path / ".DS_Store").write_text("a")
    assert file_fingerprint(tmp_path) == before
    (tmp_path / "1.png").write_text("ab")
    assert file_fingerprint(tmp_path) != before


def test_an_address_without_a_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"no Dask scheduler answers at {address}"):
            run(tmp_path, {"a": "1"}, address)
