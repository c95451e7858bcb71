"""A signal made ready to draw at any zoom: gaps stay gaps, and a one-sample spike survives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats, Ints

_FEWEST_BUCKETS = 256


@dataclass(frozen=True)
class Envelope:
    """The lowest and highest value in each bucket of time that has a sample."""

    width_ms: int
    first_ms: Ints
    last_ms: Ints
    low: Floats
    high: Floats

    def widened(self, width_ms: int) -> Envelope:
        # Buckets are anchored in absolute time, so that the picture does not shimmer as it pans.
        starts = np.flatnonzero(np.diff(self.first_ms // width_ms, prepend=np.iinfo(np.int32).min))
        ends = np.append(starts[1:], len(self.last_ms)) - 1
        low, high = np.fmin.reduceat(self.low, starts), np.fmax.reduceat(self.high, starts)
        return Envelope(width_ms, self.first_ms[starts], self.last_ms[ends], low, high)

    def between(self, start_ms: float, end_ms: float) -> Envelope:
        """With one more bucket on each side, so that the line runs off the edge of the plot."""
        first, last = np.searchsorted(self.first_ms, [int(start_ms), int(end_ms)])
        kept = slice(max(first - 1, 0), last + 1)
        return Envelope(self.width_ms, self.first_ms[kept], self.last_ms[kept], self.low[kept], self.high[kept])


class Series:
    """Building one takes time in proportion to its length, so build long ones in a worker."""

    def __init__(self, times_ms: Ints, values: Floats, gap_ms: int) -> None:
        self.times_ms = times_ms
        self.values = values if np.isfinite(values).all() else np.where(np.isfinite(values), values, np.nan)
        self.gap_ms = gap_ms
        self._levels = [Envelope(0, times_ms, times_ms, self.values, self.values)]
        if len(times_ms) > _FEWEST_BUCKETS:
            width_ms = 4 * max(int(np.median(np.diff(times_ms[:1000]))), 1)
            while len(self._levels[-1].low) > _FEWEST_BUCKETS:
                self._levels.append(self._levels[-1].widened(width_ms))
                width_ms *= 2

    def envelope(self, start_ms: float, end_ms: float, pixels: float) -> Envelope:
        """What lies in view, in buckets about a pixel wide, or as it stands if there is room."""
        widest_ms = 1.5 * (end_ms - start_ms) / max(pixels, 1)
        level = next(level for level in reversed(self._levels) if level.width_ms <= max(widest_ms, 0))
        return level.between(start_ms, end_ms)

    def breaks(self, envelope: Envelope) -> Ints:
        """The positions of the buckets that follow a gap."""
        apart_ms = envelope.first_ms[1:] - envelope.last_ms[:-1]
        return np.flatnonzero(apart_ms > max(self.gap_ms, envelope.width_ms)) + 1

    def line(self, start_ms: float, end_ms: float, pixels: float) -> tuple[Floats, Floats]:
        """The times and values to join up, with NaN where the line breaks."""
        envelope = self.envelope(start_ms, end_ms, pixels)
        breaks = self.breaks(envelope)
        if not envelope.width_ms:
            times_ms, values = envelope.first_ms, envelope.low
        else:
            # Following the slope within each bucket keeps a ramp from looking like a saw.
            falling = np.diff(envelope.low + envelope.high, append=np.nan) < 0
            pairs = np.where(falling, [envelope.high, envelope.low], [envelope.low, envelope.high])
            times_ms, values = np.column_stack([envelope.first_ms, envelope.last_ms]).ravel(), pairs.T.ravel()
            breaks = 2 * breaks
        times_ms, values = np.insert(times_ms, breaks, times_ms[breaks]), np.insert(values, breaks, np.nan)
        return _with_dashes(times_ms.astype(float), values, 2 * (end_ms - start_ms) / max(pixels, 1))

    def at(self, time_ms: float) -> float:
        """The nearest sample, or NaN in a gap."""
        after = int(np.searchsorted(self.times_ms, int(time_ms)))
        near = [index for index in (after - 1, after) if 0 <= index < len(self.times_ms)]
        nearest = min(near, key=lambda index: abs(self.times_ms[index] - time_ms), default=None)
        if nearest is None or abs(self.times_ms[nearest] - time_ms) > self.gap_ms / 2:
            return np.nan
        return float(self.values[nearest])


def band_outline(low: Series, high: Series, start_ms: float, end_ms: float, pixels: float) -> tuple[Floats, Floats]:
    """A closed outline for each unbroken stretch between two series on the same times, with NaN between."""
    below, above = low.envelope(start_ms, end_ms, pixels), high.envelope(start_ms, end_ms, pixels)
    known = np.isfinite(below.low + above.high)
    edges = np.sort(np.append(low.breaks(below), np.flatnonzero(np.diff(known)) + 1))
    times_ms: list[Floats | Ints] = [np.empty(0)]
    values: list[Floats] = [np.empty(0)]
    for run in np.split(np.arange(len(known)), edges):
        if len(run) > 1 and known[run[0]]:
            times_ms += [below.first_ms[run], below.first_ms[run[::-1]], np.zeros(1)]
            values += [below.low[run], above.high[run[::-1]], np.full(1, np.nan)]
    return np.concatenate(times_ms), np.concatenate(values)


def _with_dashes(times_ms: Floats, values: Floats, dash_ms: float) -> tuple[Floats, Floats]:
    """A sample with a gap on both sides joins nothing, so it becomes a short dash."""
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    firsts, ends = edges[::2], edges[1::2]
    lonely = times_ms[firsts] == times_ms[ends - 1]
    firsts, ends = firsts[lonely], ends[lonely]
    return np.insert(times_ms, ends, times_ms[firsts] + dash_ms), np.insert(values, ends, values[firsts])
