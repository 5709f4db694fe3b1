"""Compare trackers on the field's data sets, by the field's measures."""

from keepsight.evaluation.experiment import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
