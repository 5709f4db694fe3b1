"""Run variants through episodes, and score them."""

from functools import partial

import numpy as np

from keepsight import Tracker
from keepsight.core.box import overlaps
from keepsight.core.cores import usable_cores
from keepsight.core.frame import Frame
from keepsight.core.processes import local_processes
from keepsight.evaluation.metrics import success_curve

MEASURES = "merit", "auc", "silently_wrong", "needlessly_lost", "lost_when_gone", "found_again"
OFF_TARGET, ON_TARGET = 0.1, 0.5  # overlaps
WRONG_COST = 1.0  # of a frame that is wrongly called visible, where a perfect one earns 1
ENDING = 15  # frames at the end of a run, in most of which a returned target must be held
RESAMPLES = 2000


def follow(variants, episode):
    """For each target and variant, a row a frame of box and score. The video is decoded once."""
    runs, trackers = [[[] for _ in variants] for _ in episode.targets], {}
    for number, pixels in enumerate(episode.frames()):
        frame = Frame.of(pixels)
        for index, (start, truth, _) in enumerate(episode.targets):
            if number == start:
                trackers[index] = [
                    Tracker(frame, truth[0], settings, parameters=parameters)
                    for settings, parameters in variants
                ]
            elif number == start + len(truth):
                del trackers[index]
            for tracker, rows in zip(trackers.get(index, ()), runs[index], strict=False):
                sighting = tracker.sighting if number == start else tracker.update(frame)
                rows.append((*sighting.box, sighting.score))
    return [np.array(each) for each in runs]


def score(target, rows):
    """The MEASURES of one run, NaN for those that it has no frames for."""
    gone, visible = np.isnan(target.truth[:, 0]), rows[:, 4] > 0.5
    overlap = overlaps(rows[:, :4], target.truth)
    wrong, clear = visible & (overlap < OFF_TARGET), target.clear
    returns = gone.any() and clear[-ENDING:].all()
    return (
        (overlap * visible)[clear].mean() - WRONG_COST * wrong.mean(),
        success_curve(overlap[clear]).mean(),
        wrong[~gone].mean(),
        (~visible & clear & (overlap > ON_TARGET)).mean(),
        1 - visible[gone].mean() if gone.any() else np.nan,
        (visible & ~wrong)[-ENDING:].mean() > 0.5 if returns else np.nan,
    )


def _scores(variants, episode):
    runs = zip(episode.targets, follow(variants, episode), strict=True)
    return np.array([[score(target, rows) for rows in each] for target, each in runs], float)


def run(variants, episodes, workers=None):
    """For each data set and clip, the scores (runs, variants, MEASURES)."""
    longest_first = sorted(episodes, key=lambda e: -sum(len(each.truth) for each in e.targets))
    results = {episode.data_set: {} for episode in episodes}
    with local_processes(workers or usable_cores()) as pool:
        scored = pool.map(partial(_scores, variants), longest_first)
        for episode, scores in zip(longest_first, scored, strict=True):
            clips = results[episode.data_set]
            clips[episode.clip] = np.concatenate([clips.get(episode.clip, scores[:0]), scores])
    return results


def mean(clips):
    """The mean (variants, MEASURES) over all the runs of a data set."""
    return _nanmean(np.concatenate([*clips.values()]))


def interval(clips):
    """The 95% interval (2, variants, MEASURES) of each variant's gain over the first.

    It is a bootstrap of the clips, and of the first boxes within each.
    """
    gains, rng = [runs - runs[:, :1] for runs in clips.values()], np.random.default_rng(0)
    means = []
    for _ in range(RESAMPLES):
        drawn = [gains[index] for index in rng.integers(len(gains), size=len(gains))]
        means.append(_nanmean(np.concatenate([rng.choice(runs, len(runs)) for runs in drawn])))
    return np.percentile(np.nan_to_num(means), (2.5, 97.5), axis=0)


def _nanmean(scores):
    return np.ma.masked_invalid(scores).mean(0).filled(np.nan)
