"""Markdown tables that set variants beside the first one, with intervals."""

import math

from tuning import trials


def _table(rows):
    rows = [rows[0], ["---"] + ["--:"] * (len(rows[0]) - 1), *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(clips):
    """For each variant and measure: the first variant's score, or the gain over it."""
    means, (low, high) = trials.mean(clips), trials.interval(clips)
    cells = [["" if math.isnan(score) else f"{score:.3f}" for score in means[0]]]
    for row in zip(means[1:] - means[0], low[1:], high[1:], strict=True):
        gains = zip(*row, strict=True)
        cells.append(
            ["" if math.isnan(g) else f"{g:+.3f} ({a:+.3f}, {b:+.3f})" for g, a, b in gains]
        )
    return cells


def every_measure(names, results):
    rows = [["Data set", "Variant", *trials.MEASURES]]
    for data_set, clips in results.items():
        rows += [[data_set, name, *row] for name, row in zip(names, _cells(clips), strict=True)]
    return _table(rows)


def one_measure(names, results, measure):
    column = trials.MEASURES.index(measure)
    columns = [[row[column] for row in _cells(clips)] for clips in results.values()]
    rows = zip((f"`{name}`" for name in names), *columns, strict=True)
    return _table([["Variant", *results], *rows])
