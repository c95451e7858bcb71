"""One level's latest event, with the tallies of its rows and of any stirring that may follow it."""

from dataclasses import dataclass, field

from loadlens.monitor.spells import Spell, SpellRule, Step
from loadlens.monitor.tally import RowTerms, Tally


@dataclass
class Episode:
    spell: Spell = field(default_factory=Spell)
    tally: Tally | None = None
    stirring: Tally | None = None

    def step(self, rule: SpellRule, time_ms: int, level: float, terms: RowTerms | None, row: int) -> Step:
        step = self.spell.step(rule, time_ms, level)
        if step is Step.OPENED:
            self.tally = self.stirring
        elif step is Step.REOPENED and self.tally and self.stirring:
            self.tally.absorb(self.stirring)
        if step is not Step.STIRRING:
            self.stirring = None
        if terms and step is not Step.QUIET and step is not Step.CLOSED:
            tally = (self.tally if self.spell.is_open else self.stirring) or Tally.empty(terms, row, time_ms)
            tally.add(terms, row, time_ms)
            self.tally, self.stirring = (tally, None) if self.spell.is_open else (self.tally, tally)
        return step
