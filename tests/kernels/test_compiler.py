import errno
import runpy
import subprocess
import sys

import numba
import numpy as np
import pytest
import tifffile
from numba.core.caching import IndexDataCacheFile

from keepsight.cli import main
from keepsight.kernels import compiler
from keepsight.settings import METHODS
from tests.clips import moving_square, write_video

KERNEL = "from keepsight.kernels.compiler import kernel\ndouble = kernel(lambda x: 2 * x)"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Defines a kernel as a new process would, with its cache under `tmp_path`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiler, "cache_failures", [])
    (tmp_path / "sample.py").write_text(KERNEL)
    return lambda: runpy.run_path(str(tmp_path / "sample.py"), run_name="__main__")["double"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_file_is_compiled_again_and_mended(tmp_path, fresh, suffix, kept):
    fresh()(1)
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    first, second = fresh(), fresh()
    assert (first(21), second(21)) == (42, 42)
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)


def test_a_full_disk_gives_one_warning_and_stops_nothing(fresh, monkeypatch, caplog):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_save_data", write)
    double = fresh()
    assert (double(21), double(0.25)) == (42, 0.5)
    assert caplog.text.count("No space left") == 1


def test_compile_fails_if_its_work_cannot_be_kept(monkeypatch, capsys):
    monkeypatch.setattr(compiler, "cache_failures", ["the disk is full"])
    assert main(["compile"]) == 1
    assert "cannot be kept: the disk is full" in capsys.readouterr().err


AFTER_COMPILE = """
import sys, numba.extending, keepsight
from keepsight.cli import main

def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("keepsight.")]
    found = filter(numba.extending.is_jitted, (f for m in modules for f in vars(m).values()))
    return {(f.__name__, str(signature)) for f in found for signature in f.signatures}

assert main(["compile"]) == 0
before = signatures()
for method in sys.argv[1].split():
    for video in sys.argv[2:]:
        keepsight.track(video, {"a": (20, 30, 24, 24)}, method=method, workers=1)
print(len(before) > 10, signatures() - before)
"""


def test_tracking_needs_no_kernel_beyond_those_that_compile_makes(tmp_path):
    frames, _ = moving_square(50, hidden=range(15, 35))
    videos = [write_video(tmp_path / "a.mp4", frames), tmp_path / "b.tif", tmp_path / "c.tif"]
    tifffile.imwrite(videos[1], frames[..., 1].astype(np.uint16))
    tifffile.imwrite(videos[2], frames.astype(np.float64), photometric="rgb")
    command = sys.executable, "-c", AFTER_COMPILE, " ".join(METHODS), *videos
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "True set()\n", result.stderr
