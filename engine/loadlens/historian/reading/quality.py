"""Which quality codes are good. Zero is good in one historian and bad in the next."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

from loadlens.historian.reading import words
from loadlens.historian.reading.questions import Question, quoted

Scheme = Literal["opc", "percent", "zero", "one", "aveva", "wincc", "words"]

AVEVA_FIRST_VALUE = 133
_IGNITION_FAULTS = range(256, 1024)
_IS_GOOD: dict[Scheme, Callable[[float], bool]] = {
    "opc": lambda code: int(code) & 0xC0 == 0xC0 and int(code) not in _IGNITION_FAULTS,
    "percent": lambda code: code == 100,
    "zero": lambda code: code == 0,
    "one": lambda code: code == 1,
    "aveva": lambda code: code in (0, AVEVA_FIRST_VALUE),
    "wincc": lambda code: int(code) & 0x80 == 0x80,
    "words": lambda code: False,
}
_SCHEME_BY_HEADING: dict[str, Scheme] = {
    **dict.fromkeys(("opcquality", "dataintegrity", "qualitydetail"), "opc"),
    **dict.fromkeys(("iptrendqstatus", "qstatus", "statuscode", "questionable", "isbad"), "zero"),
    **dict.fromkeys(("validity", "valid", "good", "isgood"), "one"),
}
_MOST_CODES_SHOWN = 6


def scheme_by_heading(heading: str, other_headings: Collection[str]) -> Scheme | None:
    """Both are as `word_of` gives them."""
    if heading == "quality" and any(
        other in ("vvalue", "qualitydetail") or other[:2] == "ww" for other in other_headings
    ):
        return "aveva"
    if heading == "quality" and "realvalue" in other_headings:
        return "wincc"
    if heading == "status" and any(other in ("svalue", "questionable", "substituted") for other in other_headings):
        return "zero"  # PI
    return _SCHEME_BY_HEADING.get(heading)


def scheme_by_cells(cells: Collection[str]) -> Scheme | None:
    codes = {code for cell in cells if (code := _code_of(cell)) is not None}
    if 192 in codes:
        return "opc"
    if 100 in codes and max(codes) == 100:
        return "percent"
    return "words" if any(words.GOOD_QUALITY.fullmatch(words.word_of(cell)) for cell in cells) else None


def is_quality_word(cell: str) -> bool:
    word = words.word_of(cell)
    return bool(words.GOOD_QUALITY.fullmatch(word) or words.BAD_QUALITY.fullmatch(word))


def judge(
    cells: Sequence[str], heading: str, scheme: Scheme | None, answer: Sequence[float | str] | None
) -> list[bool]:
    """Whether each different cell of a quality column is good. `answer` is the site's list of good codes."""
    good = {_key(str(code)) for code in answer or ()}
    # An answer given for one historian must not turn another's codes upside down.
    if scheme and not any(isinstance(code, float) and _IS_GOOD[scheme](code) for code in good):
        good = {code for code in good if isinstance(code, str)}
    verdicts = [_key(cell) in good or _verdict(cell, scheme) for cell in cells]
    unknown = [cell for cell, verdict in zip(cells, verdicts, strict=True) if verdict is None]
    if unknown and answer is None and not scheme:
        shown = sorted(cell.strip() for cell in unknown[:_MOST_CODES_SHOWN])
        listed = ", ".join(map(quoted, shown))
        example = shown[0] if _code_of(shown[0]) is not None else f'"{shown[0][:30]}"'
        raise Question(
            "good_quality",
            f"the quality column {quoted(heading)} holds {listed}, and nothing says which is good.",
            f"List the good codes under [export] in the site settings, as in good_quality = [{example}].",
            {f"{code[:30]} is good": {"good_quality": [_key(code)]} for code in shown},
        )
    return [bool(verdict) for verdict in verdicts]


def _verdict(cell: str, scheme: Scheme | None) -> bool | None:
    word, code = words.word_of(cell), _code_of(cell)
    if scheme in ("zero", "one") and word in ("true", "false"):
        code = float(word == "true")
    if code is not None:
        return _IS_GOOD[scheme](code) if scheme else None
    if word in ("", "null", "nan"):
        return "?" not in cell
    if words.GOOD_QUALITY.fullmatch(word):
        return True
    return False if words.BAD_QUALITY.fullmatch(word) else None


def _key(cell: str) -> float | str:
    code = _code_of(cell)
    return words.word_of(cell) if code is None else code


def _code_of(cell: str) -> float | None:
    text = cell.strip(' "').replace(",", ".")
    try:
        code = float(int(text, 16) if text[:2].lower() == "0x" else text)
    except (ValueError, OverflowError):
        return None
    return code if abs(code) < 2**53 else None
