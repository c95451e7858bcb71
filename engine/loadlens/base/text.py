"""Text on its way in from a user's file, and out to a message or a spreadsheet."""

import codecs
import re
import unicodedata
from collections.abc import Sequence

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = ("cp1252", "gb18030", "cp1251", "cp1250", "cp932", "cp949")
BYTE_ORDER_MARK = "\ufeff"

# Figures tell nothing of an encoding, and enough of them drown the few words that do.
_FIGURES = re.compile(rb"[-\d.,:;/ \t\r\n]{8,}")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def find_encoding(data: bytes, code_page: str | None = None) -> str:
    """The codec for these bytes. `code_page` is the one to take if they are not Unicode."""
    is_utf8 = b"\0" not in data and data.decode(errors="replace").encode() == data
    if is_utf8 and not (code_page and data.isascii()):
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet  # Its models are slow to load, and no file that the program writes needs them.

    allowed = (*ENCODINGS, *([code_page] if code_page else CODE_PAGES))
    found = chardet.detect(_FIGURES.sub(b" ", data), include_encodings=allowed, no_match_encoding=allowed[-1])
    return codecs.lookup(found["encoding"] or "utf-8").name


def decoded(data: bytes) -> str:
    return unicodedata.normalize("NFC", data.decode(find_encoding(data), "replace")).lstrip(BYTE_ORDER_MARK)


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text, where it would have run it as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def as_typed(cell: str) -> str:
    """Undo `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
