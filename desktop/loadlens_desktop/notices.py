"""Messages for the banner, and the one place where a failure becomes one."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from loadlens.base.errors import InputError
from loadlens_desktop.wording import tr

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    text: str
    state: Literal["normal", "minor", "major"] = "normal"
    """A normal one goes away by itself, unless it `lasts`."""
    topic: str = ""
    """A later notice on the same topic takes its place."""
    offer: tuple[str, Callable[[], object]] | None = None
    """A button's caption, and what it does."""
    lasts: bool = False


def is_fault(error: BaseException) -> bool:
    """A fault in LoadLens, rather than something that the user can put right."""
    return not isinstance(error, InputError | OSError)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError):
        place = error.filename2 or error.filename
        return (f"{place}: " if place else "") + str(error.strerror or error)
    if is_fault(error):
        log.error("Unexpected failure", exc_info=error)
        return tr("LoadLens met an unexpected fault ({}). Please send the log to whoever supports it.").format(
            f"{type(error).__name__}: {str(error)[:200]}"
        )
    return str(error)
