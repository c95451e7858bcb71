"""Untidy samples around two midnights, and the rows that the rules give for them, worked out one at a time."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from loadlens.base.clock import DAY_MS
from loadlens.historian.feeds import Feeds
from loadlens.historian.rows import Rows
from loadlens.historian.samples import Block, Samples
from tests.engine.small_unit import START_MS

_STAMPS_MS = st.builds(
    lambda day, step, unit_ms: START_MS + day * DAY_MS + step * unit_ms,
    st.sampled_from([0, 0, 0, 0, 1, 7]),
    st.integers(-20, 20),
    st.sampled_from([700, 10_000, 30_000]),
)


@st.composite
def _blocks(draw):
    times_ms = np.array(sorted(draw(st.sets(_STAMPS_MS, min_size=1, max_size=30))))
    tags = tuple(draw(st.lists(st.sampled_from(["A", "B.PV", "磨C"]), min_size=1, unique=True)))
    chance = np.random.default_rng(draw(st.integers(0, 99)))
    values = chance.normal(500, 100, (len(tags), len(times_ms)))
    values[chance.random(values.shape) < 0.2] = np.nan
    values[chance.random(values.shape) < 0.2] = 0
    if draw(st.booleans()):
        times_ms = times_ms[0] + 30_000 * np.arange(len(times_ms))
    return Block(times_ms, tags, values, draw(st.sampled_from([0, 1, 2])))


def any_samples():
    return st.lists(_blocks(), min_size=1, max_size=5).map(lambda blocks: Feeds().joined_up(Samples(tuple(blocks))))


def literal_rows(samples, period_ms):
    known = {tag: {} for tag in samples.tags}
    for block in samples.blocks:
        for tag, values in zip(block.tags, block.values, strict=True):
            for time_ms, value in zip(block.times_ms.tolist(), values, strict=True):
                known[tag][time_ms] = float(np.float32(value)), block.feed

    def row_of(time_ms):
        row_ms = midnight_ms = time_ms - time_ms % DAY_MS
        while row_ms < time_ms:
            row_ms = min(row_ms + period_ms, midnight_ms + DAY_MS)
        return row_ms

    rows_by_stamp = {time_ms: row_of(time_ms) for time_ms in set().union(*known.values())}

    def is_alive(feed, row_ms):
        stamps_ms = {time_ms for block in samples.blocks if block.feed == feed for time_ms in block.times_ms.tolist()}
        reported_ms = sorted({rows_by_stamp[time_ms] for time_ms in stamps_ms})
        week_ms = [time_ms for time_ms in reported_ms if (row_ms // DAY_MS - 6) * DAY_MS < time_ms <= row_ms]
        silences_ms = sorted(later - earlier for earlier, later in pairwise(week_ms))
        return len(silences_ms) < 10 or row_ms - week_ms[-1] <= 3 * silences_ms[-2]

    def value_at(row_ms, own):
        own = {time_ms: (value, feed) for time_ms, (value, feed) in own.items() if feed or not np.isnan(value)}
        earlier = sorted(time_ms for time_ms in own if row_ms - 7 * DAY_MS <= time_ms <= row_ms)
        if inside := [own[time_ms][0] for time_ms in earlier if rows_by_stamp[time_ms] == row_ms]:
            good = [value for value in inside if not np.isnan(value)]
            return sum(good) / len(good) if good else np.nan
        value, feed = own[earlier[-1]] if earlier else (np.nan, 0)
        came_to_rest = value in (0, 1) and (len(earlier) == 1 or own[earlier[-2]][0] != value)
        return value if feed and (came_to_rest or is_alive(feed, row_ms)) else np.nan

    times_ms = sorted({row_ms for row_ms in rows_by_stamp.values() if row_ms <= max(rows_by_stamp)})
    values = np.array([[value_at(row_ms, own) for own in known.values()] for row_ms in times_ms], np.float32)
    return Rows(np.array(times_ms, np.int64), samples.tags, values.reshape(len(times_ms), len(known)))
