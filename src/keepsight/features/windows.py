"""Windows that fade a sample towards its edge."""

import numpy as np

from keepsight.kernels.compiler import Floats


def hann(count: int) -> Floats:
    """A Hann window without its two zeros, which would waste their samples."""
    return np.hanning(count + 2)[1:-1].astype(np.float32)


def root_hann_square(side: int) -> Floats:
    """The square root of a 2-D Hann window, which keeps more of the rim."""
    root = np.sqrt(hann(side))
    return np.outer(root, root)
