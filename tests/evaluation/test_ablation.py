from dataclasses import asdict

import pytest

from benchmarks import ablation
from keepsight.settings import METHODS
from tests.evaluation.test_experiment import add_clip


@pytest.mark.parametrize("method", METHODS.values())
def test_each_variant_changes_one_setting_and_every_switch_is_tried(method):
    defaults = asdict(method())
    _, *variants = ablation.variants(method())
    changed = [[k for k, v in asdict(own).items() if v != defaults[k]] for _, own in variants]
    assert changed == [[name.partition("=")[0]] for name, _ in variants]
    assert all([name] in changed for name, value in defaults.items() if isinstance(value, bool))


def test_the_script_prints_a_row_for_each_variant(tmp_path, capsys):
    add_clip(tmp_path / "clip", 6)
    options = ["--method", "correlation", "--settings", "ridge", "--workers", "1"]
    assert ablation.main([str(tmp_path), *options]) == 0
    table = capsys.readouterr().out
    assert "| defaults | 0." in table
    assert table.count("| `ridge=") >= len(ablation.RIDGES)
