"""From samples to rows on the site's time grid. A row depends on no sample after its own time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import DAY_MS, SECOND_MS
from loadlens.historian.feeds import LONGEST_HOLD_MS, feed_number, is_alive, is_listed
from loadlens.historian.merging import PRECISION, Series, merged_series
from loadlens.historian.rows import Rows
from loadlens.historian.samples import Samples, TagInfo, distinct, run_starts, sorted_union
from loadlens.historian.strays import without_strays
from loadlens.plant.site import DEFAULT_PERIOD_S, Site
from loadlens.plant.units import Conversion, conversion

FEWEST_STAMPS_FOR_PERIOD = 3
_FEWEST_ROWS_TO_CALL_COARSE = 10
_MOST_SPACINGS = 0.95


def with_period(site: Site, samples: Samples) -> Site:
    """Settle a period that the settings leave out: the default, or the samples' usual spacing if that is longer."""
    if site.time.period_s is not None or len(stamps_ms := samples.stamps_ms()) < FEWEST_STAMPS_FOR_PERIOD:
        return site
    period_s = max(DEFAULT_PERIOD_S, _usual_spacing_s(stamps_ms))
    return site.model_copy(update={"time": site.time.model_copy(update={"period_s": period_s})})


def with_load_units(site: Site, info: Mapping[str, TagInfo]) -> Site:
    """Take the export's word that a load tag is in another unit than MW, where the settings say nothing."""
    said = {tag: info[tag].unit for tag in (site.load.command, site.load.actual) if tag in info} if site.load else {}
    units = {tag: unit for tag, unit in said.items() if conversion(unit, "MW") not in (None, Conversion())}
    return site.model_copy(update={"units": units | site.units}) if units else site


def coarseness(row_times_ms: Ints, site: Site, *, for_model: bool) -> str | None:
    """What to tell the user if the samples are too far apart for the site's period.

    A model counts its lags in rows, so it needs one each period. Load events need only that there be no gap.
    """
    longest_ms = site.time.period_ms if for_model else site.time.gap_ms
    if len(row_times_ms) < _FEWEST_ROWS_TO_CALL_COARSE or np.mean(np.diff(row_times_ms) > longest_ms) < _MOST_SPACINGS:
        return None
    spacing_s = _usual_spacing_s(row_times_ms)
    harm = "a model would misjudge it" if for_model else "each row stands alone and no event can be found"
    return (
        f"The data has a sample every {spacing_s} s, but the site's period is {site.time.period_ms // SECOND_MS} s, "
        f"so {harm}. Export finer data, or set period_s = {spacing_s} "
        "under [time] in the site's settings and train any model again."
    )


def to_rows(samples: Samples, site: Site) -> Rows:
    """Every row that the samples have reached the end of. Stray timestamps make none."""
    stamps_ms = without_strays(samples.stamps_ms())
    times_ms = row_times_ms(stamps_ms, site.time.period_ms)
    if len(times_ms) and times_ms[-1] > stamps_ms[-1]:
        times_ms = times_ms[:-1]
    return rows_at(times_ms, samples, samples.tags, site.time.period_ms)


def row_times_ms(stamps_ms: Ints, period_ms: int) -> Ints:
    """The rows that these ordered stamps fall in."""
    return distinct(_row_of_each(stamps_ms, period_ms))


def rows_at(times_ms: Ints, samples: Samples, tags: Sequence[str], period_ms: int) -> Rows:
    """A tag's value is the mean of its good samples in the period or, if it was silent, the sample that it holds."""
    tags, lives = tuple(dict.fromkeys(tags)), _FeedLives(samples, times_ms, period_ms)
    parts = (part for series in merged_series(samples) for part in _without_blanks_among_held(series))
    found = [(series.tags, _gridded(series, times_ms, period_ms, lives)) for series in parts]
    if len(found) == 1 and found[0][0] == tags:
        return Rows(times_ms, tags, found[0][1].T)
    lines = {tag: line for line, tag in enumerate(tags)}
    values = np.full((len(tags), len(times_ms)), np.nan, PRECISION)
    for series_tags, series_values in found:
        values[[lines[tag] for tag in series_tags]] = series_values
    return Rows(times_ms, tags, values.T)


def bearing_on(samples: Samples, since_ms: int) -> Samples:
    """Of values before this time only each tag's last two can matter. Blocks without tags must tell the feeds' past."""
    held = {tag for block in samples.blocks if block.feed for tag in block.tags}
    mixed = {tag for block in samples.blocks if held and not block.feed for tag in block.tags if tag in held}
    blocks = (
        block.at(slice(max(int(block.times_ms.searchsorted(since_ms)) - 2, 0), None))
        if block.tags and mixed.isdisjoint(block.tags)
        else block
        for block in samples.blocks
    )
    return Samples(tuple(blocks))


class _FeedLives:
    """In which of the rows each feed is alive."""

    def __init__(self, samples: Samples, times_ms: Ints, period_ms: int) -> None:
        self._blocks, self._times_ms, self._period_ms = samples.blocks, times_ms, period_ms
        self._listings = [block for block in samples.blocks if block.listed]
        self._alive: dict[int, Bools] = {}

    def of(self, feed: int) -> Bools:
        if feed not in self._alive:
            stamps_ms = sorted_union([block.times_ms for block in self._blocks if block.feed == feed])
            self._alive[feed] = is_alive(row_times_ms(stamps_ms, self._period_ms), self._times_ms)
        return self._alive[feed]

    def carry_on(self, tag: str, sampled_ms: Ints, rows: Bools) -> Bools:
        """For each of these rows, whether a feed that is alive has taken over a tag that was last sampled then."""
        number, carried = feed_number(tag), np.zeros(len(sampled_ms), np.bool_)
        listings = [block for block in self._listings if number in block.listed]
        for feed in {block.feed for block in listings}:
            listed_ms = sorted_union([block.times_ms for block in listings if block.feed == feed])
            carried |= self.of(feed)[rows] & is_listed(listed_ms, sampled_ms, self._times_ms[rows])
        return carried


def _without_blanks_among_held(series: Series) -> Iterator[Series]:
    """A watched table's first lines do not yet show that it is compressed, and their empty cells must end no hold."""
    if series.feeds.all() or not series.feeds.any():
        yield series
        return
    for tag, values in zip(series.tags, series.values, strict=True):
        kept = (series.feeds != 0) | ~np.isnan(values)
        yield Series(series.times_ms[kept], (tag,), values[None, kept], series.feeds[kept])


def _row_of_each(stamps_ms: Ints, period_ms: int) -> Ints:
    since_midnight_ms = stamps_ms % DAY_MS
    # A period that does not divide a day leaves the day's last row short.
    row_ms: Ints = stamps_ms - since_midnight_ms + np.minimum(-(-since_midnight_ms // period_ms) * period_ms, DAY_MS)
    return row_ms


def _gridded(series: Series, times_ms: Ints, period_ms: int, lives: _FeedLives) -> Floats:
    own_rows_ms = _row_of_each(series.times_ms, period_ms)
    starts = run_starts(own_rows_ms)
    means = series.values if len(starts) == len(own_rows_ms) else _means(series.values, starts)
    if np.array_equal(own_rows_ms[starts], times_ms):
        return means
    latest = np.maximum(series.times_ms.searchsorted(times_ms, side="right") - 1, 0)
    reported = own_rows_ms[latest] == times_ms
    values = means.take(starts.searchsorted(latest, side="right") - 1, axis=1)
    values[:, ~reported] = np.nan
    age_ms, feeds = times_ms - series.times_ms[latest], series.feeds[latest]
    silent = ~reported & (age_ms > 0) & (age_ms <= LONGEST_HOLD_MS)
    for feed in set(distinct(series.feeds).tolist()) - {0}:
        held = silent & (feeds == feed)
        values[:, held] = series.values[:, latest[held]]
        if (ended := held & ~lives.of(feed)).any():
            stands = _came_to_rest(series, latest[ended], times_ms[ended])
            stands |= [lives.carry_on(tag, series.times_ms[latest[ended]], ended) for tag in series.tags]
            values[:, ended] = np.where(stands, values[:, ended], np.nan)
    return values


def _came_to_rest(series: Series, latest: Ints, times_ms: Ints) -> Bools:
    """A step to 0 or 1 is a machine that stopped or a switch that moved, which explains the silence after it."""
    last, before = series.values[:, latest], np.maximum(latest - 1, 0)
    is_first = (latest == 0) | (times_ms - series.times_ms[before] > LONGEST_HOLD_MS)
    at_rest: Bools = ((last == 0) | (last == 1)) & (is_first | (last != series.values[:, before]))
    return at_rest


def _means(values: Floats, starts: Ints) -> Floats:
    means = np.empty((len(values), len(starts)), PRECISION)
    with np.errstate(invalid="ignore"):
        # A tag at a time, so that the float64 sums never take twice the samples' memory.
        for line, tag_values in enumerate(values):
            is_good = ~np.isnan(tag_values)
            sums = np.add.reduceat(np.where(is_good, tag_values, 0).astype(np.float64), starts)
            means[line] = sums / np.add.reduceat(is_good, starts, dtype=np.int64)
    return means


def _usual_spacing_s(stamps_ms: Ints) -> int:
    spacings_ms = np.sort(np.diff(stamps_ms))
    return round(min(int(spacings_ms[(len(spacings_ms) - 1) // 2]), DAY_MS) / SECOND_MS)
