"""The soft threshold that turns a measurement into a weight."""


def ramp(value: float, none_at: float, all_at: float) -> float:
    """0 up to `none_at`, 1 from `all_at`, and a straight line between. Either may be the larger."""
    return min(max((value - none_at) / (all_at - none_at), 0.0), 1.0)
