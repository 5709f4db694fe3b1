"""The mean-shift method's tuned numbers."""

from dataclasses import dataclass

from keepsight.core.tuned import tuned


@dataclass(frozen=True, kw_only=True)
class MeanShiftParameters:
    """Scores are similarities, about 1 on the target. Rates are the share of a new frame."""

    elongation: float = tuned(0.35, 0.05, 0, 0.5)  # the power of its shape that the parts follow

    # Where it looks, in target sizes each way.
    near: float = tuned(0.67, 0.1, 0.3, 1.2)
    far: float = tuned(1.35, 0.15, 0.7, 1.8)
    usual_move: float = tuned(1.3, 0.2, 0.3)  # from the guess, where a score counts for 0.6
    hopeful: float = tuned(0.7, 0.08, 0, 1)  # of the best start's score, to climb from another
    promising: float = tuned(0.15, 0.05)  # the strength from which a scanned place is refined

    # The share that is taken of each measured change.
    scale_gain: float = tuned(0.3, 0.06, 0, 1)
    angle_gain: float = tuned(0.5, 0.08, 0, 1)

    # Training.
    probe: float = tuned(0.14, 0.03, 0.02)  # how far a near miss is off in scale or angle
    tolerance: float = tuned(0.75, 0.1, 0.2)  # cells that parts may be off, for a similarity of 0.6
    clearance: float = tuned(1.2, 0, 0.5)  # cells between the target and a negative sample
    known: float = tuned(0.85, 0.05)  # a still target that scores this much has nothing to teach
    surroundings_share: float = tuned(0.8, 0, 0, 1)  # that a template's weights lose
    first_ridge: float = tuned(0.1, 0.03, 0.01)  # for a box that is certain
    correction_rate: float = tuned(0.5, 0, 0, 1)

    # Strength.
    level_rate: float = tuned(0.05, 0.015, 0, 1)  # of the usual scores on and off the target
    first_usual: float = tuned(0.7, 0.06, 0.2, 1)  # of the first frame's lead, that later ones keep
    surplus: float = tuned(0.1, 0.05, 0, 1)  # of strength above 1 that counts
