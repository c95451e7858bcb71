"""Whether a candidate is better, in a plain sentence. A difference that chance could explain is no difference."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import geometric_mean

from loadlens.base.clock import HOUR_MS
from loadlens.training.comparison import Comparison, Scores
from loadlens.training.comparison_events import EventScores

FEWEST_FAULTS = 10
"""Fewer can show a sweeping difference, but cannot show that there is none."""
FEWEST_SENSOR_ROWS = 100
MOST_FALSE_PER_DAY = 3
"""One a shift."""
_SHORTEST_WATCH_MS = 8 * HOUR_MS
_CHANCE = 0.07
_NEEDLESS_MARGIN = 0.15
_MOSTLY = 0.5
_ERROR_MARGIN = 1.1
_ONE_SENSOR_MARGIN = 1.5


class Standing(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    MIXED = "mixed"
    SAME = "same"
    TOO_LITTLE_DATA = "too little data"


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    sentence: str
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Finding:
    gain: int
    """1 where the candidate is better, -1 where it is worse, and 0 where they are alike."""
    words: str = ""


def verdict_on(comparison: Comparison) -> Verdict:
    """Against the active model or, without one, the baseline."""
    ours, theirs = comparison.candidate, comparison.active or comparison.baseline
    rival = f"model {comparison.active_version}" if comparison.active else "the simple baseline"
    causes = _on_causes(ours.events, theirs.events)
    advisories = _on_false_advisories(ours.events, comparison.active.events if comparison.active else None)
    sensors = _on_sensors(ours, theirs)
    flattered = [causes] * comparison.active_saw_labels + [advisories, sensors] * comparison.active_saw_rows
    unfair = [finding for finding in flattered if finding and finding.gain < 0]
    findings = [finding for finding in (causes, advisories, sensors) if finding and finding not in unfair]
    gains, losses = (" and ".join(f.words for f in findings if f.gain == gain) for gain in (1, -1))
    caveats = _caveats(comparison, rival, causes is not None, unfair)

    if gains and losses:
        return Verdict(Standing.MIXED, f"Against {rival}, the new model {gains}, but {losses}.", caveats)
    if gains:
        return Verdict(Standing.BETTER, f"The new model is better than {rival}: it {gains}.", caveats)
    if losses:
        return Verdict(Standing.WORSE, f"The new model is worse than {rival}: it {losses}.", caveats)
    if not unfair and (causes or (sensors and not ours.events.faults)):
        return Verdict(
            Standing.SAME, f"The new model {'does' if causes else 'predicts'} about as well as {rival}.", caveats
        )
    sentence = f"There is too little unseen data to say whether the new model is better than {rival}."
    return Verdict(Standing.TOO_LITTLE_DATA, sentence, caveats)


def _caveats(comparison: Comparison, rival: str, judged_causes: bool, unfair: list[_Finding]) -> tuple[str, ...]:
    events, caveats = comparison.candidate.events, []
    if not judged_causes:
        caveats.append(
            f"Causes could not be judged: that takes about {FEWEST_FAULTS} events with confirmed causes in the test "
            f"period, which has {len(events.faults)}."
        )
    if comparison.novel_faults:
        caveats.append(
            f"In {comparison.novel_faults} of the {len(events.faults)} tested events, the cause had not occurred "
            "before the test period, so the model on test could not name it."
        )
    unlabelled = "They are faults that nobody has labelled, or ways of running that the earlier data did not show."
    if events.needless_share > _NEEDLESS_MARGIN:
        caveats.append(
            f"Advisories with no known fault stood for {events.needless_share:.0%} of the time. {unlabelled}"
        )
    elif events.false_per_day > MOST_FALSE_PER_DAY and events.watched_ms >= _SHORTEST_WATCH_MS:
        caveats.append(f"Advisories with no known fault came {events.false_per_day:.1f} times a day. {unlabelled}")
    if comparison.active_saw_rows:
        setback = " and ".join(finding.words for finding in unfair)
        caveats.append(
            f"The test period is not new to {rival}, which flatters it"
            + (f", so it is not held against the new model that it {setback}." if unfair else ".")
        )
    return tuple(caveats)


def _on_causes(ours: EventScores, theirs: EventScores) -> _Finding | None:
    """A sign test, fault by fault: the right cause first beats it in the first three, which beats a miss."""
    leads = [
        (our.is_hit + our.is_first_hit) - (their.is_hit + their.is_first_hit)
        for our, their in zip(ours.faults, theirs.faults, strict=True)
    ]
    gain = _beyond_chance(sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads))
    if not gain:
        return _Finding(0) if len(leads) >= FEWEST_FAULTS else None
    if gain * (ours.hits - theirs.hits) >= gain * (ours.first_hits - theirs.first_hits):
        words = f"has the true cause among its first three in {ours.hits} of {len(leads)} events against {theirs.hits}"
    else:
        words = f"puts the true cause first in {ours.first_hits} of {len(leads)} events against {theirs.first_hits}"
    return _Finding(gain, words)


def _on_false_advisories(ours: EventScores, active: EventScores | None) -> _Finding | None:
    """Before a site's first model, advisories may be faults that nobody has seen, unless they seldom stop."""
    their_share = active.needless_share if active else 0
    if abs(ours.needless_share - their_share) > (_NEEDLESS_MARGIN if active else _MOSTLY):
        words = f"keeps an advisory open with no known fault {ours.needless_share:.0%} of the time"
        return _Finding(1 if ours.needless_share < their_share else -1, f"{words} against {their_share:.0%}")
    if active is None or ours.watched_ms < _SHORTEST_WATCH_MS:
        return None
    gain = _beyond_chance(len(active.false_advisories), len(ours.false_advisories))
    return _Finding(gain, f"raises {ours.false_per_day:.1f} false advisories a day against {active.false_per_day:.1f}")


def _on_sensors(ours: Scores, theirs: Scores) -> _Finding | None:
    judged = {target: score for target, score in ours.sensors.items() if score.rows >= FEWEST_SENSOR_ROWS}
    if lost := [score.name for target, score in theirs.sensors.items() if target not in ours.sensors]:
        return _Finding(-1, f"does not predict {', '.join(lost)}")
    ratios = {
        score.name: score.rmse / theirs.sensors[target].rmse
        for target, score in judged.items()
        if target in theirs.sensors and score.rmse and theirs.sensors[target].rmse
    }
    worst = max(ratios, key=ratios.__getitem__, default="")
    ratio = geometric_mean(ratios.values()) if ratios else 1.0
    if ratio > _ERROR_MARGIN:
        return _Finding(-1, f"has {ratio - 1:.0%} more prediction error")
    if worst and ratios[worst] > _ONE_SENSOR_MARGIN:
        return _Finding(-1, f"has {ratios[worst] - 1:.0%} more prediction error for {worst}")
    if ratio < 1 / _ERROR_MARGIN:
        return _Finding(1, f"has {1 - ratio:.0%} less prediction error")
    if gained := [score.name for target, score in judged.items() if target not in theirs.sensors]:
        return _Finding(1, f"also predicts {', '.join(gained)}")
    return _Finding(0) if ratios else None


def _beyond_chance(wins: int, losses: int) -> int:
    """1 or -1 if tossing a coin would seldom give so uneven a split, and otherwise 0."""
    tosses = wins + losses
    as_uneven = sum(math.comb(tosses, heads) for heads in range(min(wins, losses) + 1))
    return 0 if as_uneven / 2**tosses > _CHANCE else 1 if wins > losses else -1
