"""Reading a tag's name or description as a set of ideas, such as mill, outlet and temperature."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from loadlens.plant.roles import MILLS
from loadlens_resources import read_catalogue

MACHINES = frozenset({"mill", "feeder", "pa_fan", "fd_fan", "id_fan", "feed_pump", "pump"})
"""Equipment of which a unit has several, told apart by a letter or number."""

_KKS = re.compile(r"(?<![A-Z])([A-Z]{3}) ?(\d\d) ?(?:[A-Z]{2}\d{3})*? ?([A-Z]{2}) ?\d{2,3}(?!\d)")
_TOKEN = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]")
_CHEMICALS = re.compile(r"NOx|SOx|pH")
_LETTERS = dict(zip(MILLS.lower(), MILLS, strict=True)) | dict(zip("甲乙丙丁戊己", MILLS, strict=False))
_SHORTEST_ABBREVIATION = 4
_MOST_GLUED_WORDS = 3
_LONGEST_WORD = 20

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    ideas: frozenset[str] = frozenset()
    unknown_words: int = 0
    machine: str = ""
    """Which of several machines it speaks of: a letter, a number as written, or empty."""
    is_code: bool = False
    """A KKS code gives the system and the quantity, but not the place."""


@dataclass(frozen=True)
class _Vocabulary:
    phrases: dict[Phrase, frozenset[str]]
    name_phrases: dict[Phrase, frozenset[str]]
    kks_systems: dict[str, str]
    kks_quantities: dict[str, str]
    longest: int


def read_description(text: str) -> Wording:
    return _read(_tokens(text), _vocabulary().phrases)


def read_name(name: str) -> Wording:
    vocabulary = _vocabulary()
    if (code := _KKS.search(name.upper())) and code[1] in vocabulary.kks_systems:
        ideas = f"{vocabulary.kks_systems[code[1]]} {vocabulary.kks_quantities.get(code[3], '')}"
        return Wording(frozenset(ideas.split()), machine=code[2], is_code=True)
    return _read(_tokens(name), vocabulary.name_phrases)


def _read(tokens: list[str], phrases: dict[Phrase, frozenset[str]]) -> Wording:
    tokens = [part for token in tokens for part in ((token,) if (token,) in phrases else _unglued(token))]
    ideas: set[str] = set()
    unknown_words, machine_spans, marks, at = 0, [], {}, 0
    while at < len(tokens):
        ends = range(min(len(tokens), at + _vocabulary().longest), at, -1)
        end = next((end for end in ends if tuple(tokens[at:end]) in phrases), None)
        if end is not None:
            found = phrases[tuple(tokens[at:end])]
            ideas |= found
            machine_spans += [(at, end - 1)] * (not found.isdisjoint(MACHINES))
        elif tokens[at] in _LETTERS or tokens[at].isdecimal():
            marks[at] = _LETTERS.get(tokens[at], tokens[at])
        else:
            unknown_words += 1
        at = end or at + 1
    return Wording(frozenset(ideas), unknown_words, _machine(tokens, marks, machine_spans))


def _machine(tokens: list[str], marks: dict[int, str], spans: list[tuple[int, int]]) -> str:
    """The letter nearest the machine's name or, failing that, a number that stands right beside it."""
    if not spans:
        return ""
    first, last = spans[0]
    if letters := [at for at, mark in marks.items() if mark.isalpha()]:
        return marks[min(letters, key=lambda at: first - at if at < first else at - last - 0.5)]
    # In "MILL 1-3" the first number is the unit's.
    beside = [last + 2] * (last + 1 in marks) + [last + 1, first - 1] + [first - 2] * (tokens[first - 1] == "号")
    return next((marks[at] for at in beside if at in marks), "")


def _tokens(text: str) -> list[str]:
    text = _CHEMICALS.sub(lambda found: f" {found[0].upper()} ", unicodedata.normalize("NFKC", text))
    return [token.lower() for token in _TOKEN.findall(text)]


@lru_cache(maxsize=4096)
def _unglued(token: str) -> Phrase:
    """A word that is not listed, as listed words: MILLA, STMFLW or CNDNSATE. Otherwise as it stands."""
    if not (token.isascii() and token.isalpha()) or token in _words():
        return (token,)
    # Short words fit together by chance too easily, so the split with the longest word is believed.
    splits = [split for split in _splits(token, _MOST_GLUED_WORDS) if max(map(len, split)) > 2]
    return max(splits, key=lambda split: max(map(len, split)), default=()) or _spelled_out(token) or (token,)


def _splits(text: str, most_words: int) -> Iterator[Phrase]:
    """Into listed words of two letters or more. A machine's name may be followed by its letter."""
    if not text:
        yield ()
    for cut in range(min(len(text), _LONGEST_WORD), 1, -1) if most_words else ():
        if (word := text[:cut]) in _words():
            yield from ((word, *rest) for rest in _splits(text[cut:], most_words - 1))
            if text[cut : cut + 1] in _LETTERS and not MACHINES.isdisjoint(_vocabulary().phrases.get((word,), ())):
                yield from ((word, text[cut], *rest) for rest in _splits(text[cut + 1 :], most_words - 1))


def _spelled_out(token: str) -> Phrase:
    """The listed word that this one shortens, by stopping early or by dropping vowels."""
    if len(token) < _SHORTEST_ABBREVIATION:
        return ()
    pattern = re.compile("[aeiou]*".join(token))
    fits = sorted(word for word in _words() if pattern.match(word))
    meanings = {_vocabulary().phrases.get((word,)) for word in fits}
    return (fits[0],) if len(meanings) == 1 else ()


@cache
def _words() -> frozenset[str]:
    return frozenset(word for phrase in _vocabulary().phrases for word in phrase if word.isascii())


@cache
def _vocabulary() -> _Vocabulary:
    tables = read_catalogue("suggestion", "words.toml")
    phrases, name_phrases = (
        {
            tuple(_tokens(spelling)): frozenset(ideas.split())
            for ideas, spellings in tables[table].items()
            for spelling in spellings.split(",")
        }
        for table in ("words", "name_words")
    )
    kks = tables["kks"]
    return _Vocabulary(phrases, phrases | name_phrases, kks["systems"], kks["quantities"], max(map(len, phrases)))
