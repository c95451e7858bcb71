"""The most that is read. Past these a file is refused at once."""

from loadlens.base.errors import InputError

MEGABYTE = 1 << 20
GIGABYTE = 1 << 30

MOST_TAGS = 50_000
LONGEST_LINE_BYTES = 4 * MEGABYTE
MOST_UNPACKED_BYTES = 500 * GIGABYTE
MOST_WORKBOOK_BYTES = 2 * GIGABYTE
"""Unpacked. A workbook, unlike text, cannot be read a piece at a time."""
MOST_SHEET_CELLS = 100_000_000
MOST_TABLE_BYTES = 64 * MEGABYTE
"""For exports whose times run along a row, which are read in one go."""
MOST_LIST_BYTES = 32 * MEGABYTE
MOST_LIST_LINES = 1_100_000
MOST_LIST_CELLS = 20_000_000
"""Of labels and tag lists, all sheets together. A spreadsheet may save a million empty lines under a short list."""
MOST_SAMPLES_AT_ONCE = 1_000_000_000
"""For `read_exports`, which holds them all. `iter_exports` has no such limit."""
FIRST_YEAR, LAST_YEAR = 1971, 2098
"""Historians write 1970 and 2099 for 'never'."""


def too_many_tags() -> InputError:
    return InputError(f"there are more than {MOST_TAGS:,} tags, the most that LoadLens reads. Export fewer.")
