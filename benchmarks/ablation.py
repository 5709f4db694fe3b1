"""What each part of each method is worth: switch it off, and score the tracker again.

    python -m benchmarks.ablation DATASET [--method correlation] [--only Bolt Coke] [-o FOLDER]

The variants come from the settings classes: every switch flipped, every weight that may be 0 set
to 0, and a sweep of the ridge weight. Prints a Markdown table for each method.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import fields, replace

from keepsight.cli.batch import resumable
from keepsight.evaluation import evaluate
from keepsight.evaluation.scores import MEASURES, Scores, show
from keepsight.settings import METHODS, Settings

RIDGES = (1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0)
COLUMNS = ("precision20", "long_term_f", "silently_wrong", "fps")
DEFAULTS = "defaults"


def variants(defaults: Settings) -> Iterator[tuple[str, Settings]]:
    yield DEFAULTS, defaults
    for field in fields(defaults):
        default = getattr(defaults, field.name)
        if isinstance(default, bool):
            values = [not default]
        elif isinstance(default, int | float):
            values = [type(default)(0), *(RIDGES if field.name == "ridge" else ())]
        else:
            continue
        for value in values:
            try:
                changed = replace(defaults, **{field.name: value})
            except ValueError:  # the method cannot do without it
                continue
            if changed != defaults:
                yield f"{field.name}={value}".lower(), changed


def table(summary: dict[str, Scores]) -> str:
    rows = [["Setting", MEASURES["auc"], "Change", *(MEASURES[key] for key in COLUMNS)]]
    rows.append(["---", *["---:"] * (len(rows[0]) - 1)])
    for name, scores in summary.items():
        change = f"{scores['auc'] - summary[DEFAULTS]['auc']:+.3f}"
        label, change = (name, "") if name == DEFAULTS else (f"`{name}`", change)
        auc, *rest = (show(key, scores[key]) for key in ("auc", *COLUMNS))
        rows.append([label, auc, change, *rest])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset")
    parser.add_argument("--method", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--only", nargs="+", default=(), metavar="CLIP")
    parser.add_argument("--settings", nargs="+", metavar="NAME", help="vary only these")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--cluster", metavar="ADDRESS", help="needs a shared --output")
    parser.add_argument("-o", "--output", help="keep the runs here, so that a rerun resumes")
    options = parser.parse_args(arguments)
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for method in options.method:
            chosen = {
                name: settings
                for name, settings in variants(METHODS[method]())
                if not options.settings or name.partition("=")[0] in (DEFAULTS, *options.settings)
            }
            with resumable(method) as progress:
                done = evaluate(
                    options.dataset,
                    f"{options.output or scratch}/{method}",
                    chosen,
                    only=options.only,
                    workers=options.cluster or options.workers,
                    report=False,
                    progress=progress,
                )
            failed = failed or bool(done.outcome.failures)
            clips = done.summary[DEFAULTS]["clips"]
            print(f"`{method}`, {clips} clips:\n\n{table(done.summary)}\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
