"""The field's measures, on arrays. Boxes are (frames, 4), with NaN where there is none.

One-pass curves are those of Wu, Lim and Yang (OTB, CVPR 2013), normalised precision that of
Müller et al. (TrackingNet, ECCV 2018), and the long-term measures those of Lukežič et al.
(VOT-LT, 2018). We depart from VOT in using exact overlaps of boxes, where it counts pixels.
"""

import math
from collections.abc import Sequence

import numpy as np

from keepsight.evaluation.regions import Flags, Floats

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
PIXEL_THRESHOLDS = np.arange(51.0)
NORMALISED_THRESHOLDS = np.linspace(0, 0.5, 51)
CONFIDENCE_LEVELS = 98


def centre_errors(boxes: Floats, truth: Floats, *, normalised: bool = False) -> Floats:
    """Distances between centres, in pixels or in the true box's sides; NaN if one is missing."""
    offsets = boxes[:, :2] - truth[:, :2] + (boxes[:, 2:] - truth[:, 2:]) / 2
    if normalised:
        offsets /= np.maximum(truth[:, 2:], 1)
    result: Floats = np.hypot(*offsets.T)
    return result


def success_curve(overlap: Floats) -> Floats:
    """The share of frames that overlap by more than each of `OVERLAP_THRESHOLDS`."""
    result: Floats = (overlap[:, None] > OVERLAP_THRESHOLDS).mean(axis=0)
    return result


def precision_curve(errors: Floats, thresholds: Floats) -> Floats:
    """The share of frames whose error is at most each threshold."""
    result: Floats = (errors[:, None] <= thresholds).mean(axis=0)
    return result


def inside_frame(boxes: Floats, frame_size: tuple[int, int]) -> Floats:
    """Boxes as GOT-10k bounds them: the corner is moved into the frame, then the size is cut."""
    corner = boxes[:, :2].clip(0, frame_size)
    return np.hstack([corner, boxes[:, 2:].clip(0, np.subtract(frame_size, corner))])


def long_term(clips: Sequence[tuple[Floats, Floats, Flags]]) -> tuple[float, float, float]:
    """Precision, recall and F at the confidence threshold that gives the best F.

    Each clip is its overlaps, confidences and whether the target is present, frame by frame.
    """
    pooled = np.concatenate([confidence for _, confidence, _ in clips])
    levels = np.linspace(0, 1, CONFIDENCE_LEVELS)
    thresholds = np.unique(np.quantile(pooled, levels, method="nearest"))
    precision, recall = np.zeros((2, len(thresholds)))
    for overlap, confidence, present in clips:
        order = np.argsort(-confidence)
        chosen = np.searchsorted(-confidence[order], -thresholds, "right")
        gained = np.r_[0, overlap[order].cumsum()][chosen]
        precision += np.where(chosen, gained / np.maximum(chosen, 1), 1) / len(clips)
        recall += gained / present.sum() / len(clips)
    f_score = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    best = f_score.argmax()
    return float(precision[best]), float(recall[best]), float(f_score[best])


def auroc(right: Floats, wrong: Floats) -> float:
    """The chance that a value of `right` exceeds one of `wrong`. A tie counts half."""
    if not (len(right) and len(wrong)):
        return math.nan
    ranked = np.sort(wrong)
    beaten = (ranked.searchsorted(right, "left") + ranked.searchsorted(right, "right")) / 2
    return float(beaten.mean() / len(wrong))
