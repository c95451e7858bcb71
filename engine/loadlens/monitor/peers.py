"""What each tag should read given all the others, for faults that break a relation while every level looks usual."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.patterns import rows_alike


@dataclass(frozen=True)
class Peers:
    precision: Floats
    """The inverse covariance of healthy departures. Row i, over its diagonal, regresses tag i on the rest."""
    scatter: Floats
    """How much wider healthy conflicts are on unseen rows than `precision` implies."""

    def __post_init__(self) -> None:
        check_shapes(self, precision="tt", scatter="t")

    def implied(self, departures: Floats) -> tuple[Floats, Floats]:
        """What the other known departures imply for each, and the healthy scatter about that.

        Missing tags are left out of the regressions exactly, so that the twin of a dead transmitter stays calm.
        """
        missing = np.isnan(departures)
        implied, variances = np.where(missing, 0, departures), np.empty(departures.shape)
        pulls = implied @ self.precision
        for pattern, rows in rows_alike(missing):
            gone = np.flatnonzero(pattern)
            shared = self.precision[gone]
            covariance = np.linalg.inv(shared[:, gone])
            filled = -pulls[np.ix_(rows, gone)] @ covariance
            weights = self.precision.diagonal() - (shared * (covariance @ shared)).sum(axis=0)
            weights[gone] = 1 / covariance.diagonal()
            implied[rows] -= (pulls[rows] + filled @ shared) / weights
            implied[np.ix_(rows, gone)], variances[rows] = filled, 1 / weights
        return implied, np.sqrt(variances) * self.scatter

    def conflicts(self, departures: Floats) -> Floats:
        """Each departure's distance from what the others imply, in units of healthy scatter."""
        implied, scatter = self.implied(departures)
        return (departures - implied) / scatter
