"""The purpose model: a part of a model's file."""

from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, model_validator

from silic.arrays import Floats, Integers, as_floats
from silic.attributes.network import Network
from silic.compiled import on_all_cores
from silic.purposes.features import visit_features
from silic.purposes.pois import Pois
from silic.purposes.routines import settle
from silic.purposes.visits import HOME, PURPOSES, UNKNOWN, Visits

# People are taken about this many visits at a time, which keeps their arrays in the cache.
_PIECE = 2**14


class PurposeModel(BaseModel):
    network: Network  # gives the logits of PURPOSES

    @model_validator(mode="after")
    def _check_purposes(self) -> Self:
        if len(self.network.output_biases) != len(PURPOSES):
            raise ValueError("its network does not fit the purposes")
        return self

    def infer(
        self, visits: pa.RecordBatch, offsets: Integers, pois: Pois | None = None
    ) -> pa.StringArray:
        """A purpose for every visit. Stated ones are returned as they are.

        Person i's visits are rows offsets[i] to offsets[i + 1], in time order. They have `arrival`
        and `leaving` in local clock seconds, the `travel_seconds` and `metres` of the trip there,
        `lat`, `lon`, `place` (0 for unknown) and `purpose`. Any of those may be null. An optional
        `covered_days` counts the days on which the person was observed, with or without trips.
        """
        stated = visits["purpose"].cast(pa.string())
        if not stated.null_count:
            return stated
        cuts = np.unique(np.searchsorted(offsets, [*range(0, len(visits), _PIECE), len(visits)]))
        codes = np.empty(len(visits), np.int64)

        def work(piece: slice) -> None:
            own = offsets[cuts[piece.start] : cuts[piece.stop] + 1]
            codes[own[0] : own[-1]] = self._codes(visits[own[0] : own[-1]], own - own[0], pois)

        on_all_cores(work, len(cuts) - 1, share=1)
        return pc.coalesce(stated, pa.array(PURPOSES).take(codes))

    def _codes(self, visits: pa.RecordBatch, offsets: Integers, pois: Pois | None) -> Integers:
        own = Visits.from_arrow(visits, offsets)
        rows = np.flatnonzero(own.stated == UNKNOWN)
        odds = self._odds(own, rows)
        if pois:
            odds *= pois.likelihoods(*(as_floats(visits[name])[rows] for name in ("lat", "lon"))).T
        chances = np.zeros((len(PURPOSES), len(visits)))
        chances[:, rows] = odds / sum(odds)

        codes = settle(own, chances)
        # A diary with no coordinates starts at home, unless it says otherwise.
        codes[own.is_first & ~own.anywhere(own.place > 0)] = HOME
        return codes

    def _odds(self, visits: Visits, rows: Integers) -> Floats:
        """The chosen visits' odds from their own day, of shape (purposes, rows)."""
        logits = self.network.logits(visit_features(visits), rows).T.astype(np.float64, order="C")
        logits[HOME, visits.knows_home[rows]] = -np.inf
        return np.exp(logits - logits.max(axis=0))
