"""People's days as hourly activity codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.irl.mdp import N_ACTIVITIES, N_HOURS


@dataclass(frozen=True)
class Diaries:
    """Person i's days are rows offsets[i] to offsets[i + 1] of `days`."""

    days: NDArray[np.uint8]  # (days, 24): positions in ACTIVITIES
    offsets: NDArray[np.int64]  # (people + 1,)

    def __post_init__(self) -> None:
        # The compiled code does not check its indices.
        if self.days.dtype != np.uint8 or self.days.shape[1:] != (N_HOURS,):
            raise ValueError("Days must be a uint8 array of shape (days, 24).")
        if self.days.max(initial=0) >= N_ACTIVITIES:
            raise ValueError("Activity codes must be 0 to 4.")
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.days) or (self.n_days < 1).any():
            raise ValueError("Offsets must span the days and give everybody at least one.")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_days(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def take(self, people: NDArray[np.int64]) -> "Diaries":
        offsets = np.concatenate([[0], np.cumsum(self.n_days[people])])
        shifts = np.repeat(self.offsets[people] - offsets[:-1], self.n_days[people])
        return Diaries(self.days[np.arange(offsets[-1]) + shifts], offsets)

    def distinct(self) -> tuple["Diaries", NDArray[np.int32]]:
        """Each different diary once, and every person's position among those."""
        buffers = [None, *map(pa.py_buffer, (self.offsets * N_HOURS, self.days.ravel()))]
        whole = pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
        position = whole.dictionary_encode().indices.to_numpy()
        return self.take(np.unique(position, return_index=True)[1]), position

    @classmethod
    def from_text(cls, people: Sequence[Sequence[str]]) -> "Diaries":
        """Read a list of days for each person, each as in `activity_days`."""
        days = pa.array([day for person in people for day in person], pa.string())
        return cls(read_days(days), np.cumsum([0, *map(len, people)], dtype=np.int64))


def read_days(activities: pa.Array) -> NDArray[np.uint8]:
    """Turn strings of 24 digits into an array of shape (days, 24)."""
    text = activities.cast(pa.binary(N_HOURS))
    digits = np.frombuffer(
        text.buffers()[1] or b"", np.uint8, len(text) * N_HOURS, text.offset * N_HOURS
    )
    return (digits - ord("0")).reshape(-1, N_HOURS)
