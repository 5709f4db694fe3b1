"""Each method's tuned numbers, together. `tuning/` fits them."""

from dataclasses import dataclass

from keepsight.longterm.parameters import LongTermParameters
from keepsight.methods.correlation.parameters import CorrelationParameters
from keepsight.methods.meanshift.parameters import MeanShiftParameters


@dataclass(frozen=True)
class Parameters:
    """Those of the method itself, and those of losing and finding a target with it."""

    method: CorrelationParameters | MeanShiftParameters
    longterm: LongTermParameters


FITTED = {
    "correlation": Parameters(CorrelationParameters(), LongTermParameters()),
    "meanshift": Parameters(MeanShiftParameters(), LongTermParameters()),
}
