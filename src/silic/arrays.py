"""The kinds of NumPy array that the library passes about."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def as_floats(values: pa.Array) -> Floats:
    """A null becomes NaN."""
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
