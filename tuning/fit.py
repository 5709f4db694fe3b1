"""Fit tuned numbers with an evolution strategy (CMA-ES), on some clips only."""

import warnings
import zlib

import numpy as np

from tuning import trials

MERIT = trials.MEASURES.index("merit")


def split(episodes, left_out_set):
    """The episodes to fit on, and those to check on: one data set, and a third of other clips.

    A clip is on the same side in every data set that uses it.
    """
    fitting, checking = [], []
    for episode in episodes:
        if episode.data_set == left_out_set:
            checking.append(episode._replace(data_set=f"{left_out_set} (whole set)"))
        else:
            (fitting if zlib.crc32(episode.clip.encode()) % 3 else checking).append(episode)
    return fitting, checking


def fit(start, names, episodes, generations, population, workers=None):
    """The variant at the centre of the search. That is less a matter of luck than its best."""
    with warnings.catch_warnings(action="ignore"):  # it warns that it could plot, given Matplotlib
        import cma

    options = {"popsize": population, "seed": 1, "verbose": -9, "CMA_mirrors": 1}
    strategy = cma.CMAEvolutionStrategy(np.zeros(len(names)), 1.0, options)
    for generation in range(1, generations + 1):
        steps = strategy.ask()
        results = trials.run([start.moved(names, each) for each in steps], episodes, workers)
        merits = np.mean([trials.mean(clips)[:, MERIT] for clips in results.values()], 0)
        strategy.tell(steps, (-merits).tolist())
        print(f"generation {generation}: mean merit {merits.mean():.4f}", flush=True)
    return start.moved(names, strategy.mean)
