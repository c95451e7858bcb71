"""Time zones as people name them."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

_FIXED_OFFSET = re.compile(r"(?:utc|gmt)?_?([-+])_?(\d\d?)(?::?00)?")
_INDIAN_OFFSET = re.compile(r"(?:utc|gmt)?_?\+_?0?5[:.]?30")  # the database's fixed offsets are whole hours


def zone_named(typed: str) -> str:
    """The database's name for 'asia/shanghai', 'Shanghai' or 'UTC+8'. Raises `ValueError` for what is no zone."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(typed).key
    key = unicodedata.normalize("NFKC", typed).strip(" .").replace(" ", "_").replace("−", "-").casefold()
    if fixed := _FIXED_OFFSET.fullmatch(key):
        key = f"etc/gmt{'-' if fixed[1] == '+' else '+'}{int(fixed[2])}"  # the database counts the other way
    elif _INDIAN_OFFSET.fullmatch(key):
        key = "kolkata"
    if key not in _names_by_key():
        raise ValueError(f"'{typed}' is not a time zone; use a name such as Asia/Shanghai, or UTC+8")
    return _names_by_key()[key]


@cache
def zone_names() -> tuple[str, ...]:
    """Listing them opens hundreds of files."""
    return tuple(sorted(available_timezones()))


@cache
def _names_by_key() -> dict[str, str]:
    names = zone_names()
    cities = {name.rpartition("/")[2].casefold(): name for name in names if not name.startswith(("Etc/", "US/"))}
    return cities | {name.casefold(): name for name in names}
