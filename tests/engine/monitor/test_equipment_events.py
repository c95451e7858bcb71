import numpy as np
import pytest

from loadlens.base.clock import MINUTE_MS
from loadlens.monitor.equipment_events import LoadStatus, equipment_rule, levels_to_act_on
from loadlens.monitor.spells import Spell


def spell_after(levels):
    spell = Spell()
    for minute, level in enumerate(levels):
        spell.step(equipment_rule(MINUTE_MS), minute * MINUTE_MS, level)
    return spell


@pytest.mark.parametrize(
    ("levels", "start_min"),
    [
        pytest.param([0, *np.linspace(0.5, 1.2, 40)], 1, id="a creep, from its beginning"),
        pytest.param([0, 0.6, 0.8, 9, 9, 9], 1, id="a quick rise, from its beginning"),
        pytest.param([0, *[0.7] * 39, 9, 9, 9], 40, id="a jump long after a slight offset, from the jump"),
    ],
)
def test_an_event_is_dated(levels, start_min):
    spell = spell_after(levels)
    assert (spell.is_open, spell.start_ms) == (True, start_min * MINUTE_MS)


def test_a_slow_events_consequences_raise_no_second_one():
    spells = [spell_after(np.linspace(0.5, 1.1, 60)), Spell()]
    soon, later = (
        levels_to_act_on(minute * MINUTE_MS, [0, 0], [5, 5], spells, LoadStatus(False, None)) for minute in (60, 100)
    )
    assert (soon, later) == ([5, 0], [5, 5])
