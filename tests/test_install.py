"""An install whose files cannot be written still works, and keeps its kernels where it can."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import keepsight

KERNEL = """
from keepsight.kernels.compiler import kernel

@kernel
def double(number):
    return 2 * number
"""


@pytest.mark.skipif(sys.platform != "linux", reason="where the user's cache lies differs")
@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_install(tmp_path, has_home):
    """Files stand in the way of the cache's folders, as permissions would not stop root."""
    package, home = tmp_path / "keepsight", tmp_path / "home"
    source = Path(keepsight.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "sample.py").write_text(KERNEL)
    (package / "__pycache__").touch()
    (home.mkdir if has_home else home.touch)()
    places = {"XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}

    def compiles():
        program = "from keepsight.sample import double; print(double(21))"
        result = subprocess.run(
            [sys.executable, "-c", program],
            cwd=tmp_path,
            env=os.environ | places,
            capture_output=True,
            text=True,
        )
        assert result.stdout == "42\n", result.stderr
        return result.stderr.count("Compiling")

    assert [compiles(), compiles()] == [1, 0 if has_home else 1]
