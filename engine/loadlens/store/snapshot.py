"""A copy of a site for a period, made while it is live, that opens as a site of its own."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from secrets import token_hex

from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span, whole_days
from loadlens.base.task import UNWATCHED, Task
from loadlens.plant.site_file import JOURNAL_NAME
from loadlens.store.database import Database
from loadlens.store.day_files import DayFiles
from loadlens.store.site_folder import PROGRESS_NAME, SiteFolder

_ATTEMPTS = 20


def export_snapshot(
    folder: SiteFolder,
    target: Path,
    start_ms: int = ALL_TIME.start_ms,
    end_ms: int = ALL_TIME.end_ms,
    task: Task = UNWATCHED,
) -> None:
    """Copy the UTC days that the period touches into a new folder, which appears whole or not at all."""
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} is not empty. Choose a new folder for the snapshot.")
    if target.resolve().is_relative_to(folder.path.resolve()):
        raise InputError(f"{target} is inside the site. Choose a folder outside it for the snapshot.")
    span = whole_days(Span(start_ms, end_ms))
    draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
    try:
        _copy_steadily(folder, draft, span, task)
        _keep_only(folder, draft, span)
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _copy_steadily(folder: SiteFolder, draft: Path, span: Span, task: Task) -> None:
    """The bulk is copied while the site runs on; then the rest, until no day has changed meanwhile."""
    for _ in range(_ATTEMPTS):
        _mirror(folder.history.files, draft, span, task.part(0, 0.9))
        _mirror(folder.results.files, draft, span, task.part(0.9, 1))
        with nullcontext() if folder.read_only else folder.writing():
            stores = (folder.history.files, folder.results.files)
            copied = [_mirror(files, draft, span, UNWATCHED) for files in stores]
            # Progress before the journal: work that is noted but already done is only done again.
            folder.progress.database.copy_to(draft / PROGRESS_NAME)
            folder.journal.database.copy_to(draft / JOURNAL_NAME)
            if copied == [_names(files, span) for files in stores]:
                _copy_small_files(folder.path, draft)
                return
    raise InputError(f"{folder.path} is changing too fast to copy. Try again when its import has finished.")


def _names(files: DayFiles, span: Span) -> list[str]:
    return [part.path.name for day in files.days(*span) for part in files.parts(day)]


def _mirror(files: DayFiles, draft: Path, span: Span, task: Task) -> list[str]:
    """Returns the files that the copy has now. None ever changes, so each is copied once."""
    copy = draft / files.folder.name
    copy.mkdir(parents=True, exist_ok=True)
    present, copied = {path.name for path in copy.iterdir()}, []
    for name in task.each("Copying the site", _names(files, span)):
        try:
            if name not in present:
                shutil.copyfile(files.folder / name, copy / name)
        except FileNotFoundError:
            continue
        copied.append(name)
    for name in present.difference(copied):
        (copy / name).unlink()
    return copied


def _copy_small_files(site_path: Path, draft: Path) -> None:
    # The list of model versions before their files, so that it names none that is absent.
    for pattern in ("*.toml", "*.json", "history/*.json", "models/*.json", "models/*.loadlens", "models/*.figures"):
        for path in site_path.glob(pattern):
            copy = draft / path.relative_to(site_path)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)


def _keep_only(folder: SiteFolder, draft: Path, span: Span) -> None:
    originals = folder.journal.database, folder.progress.database
    journal, progress = (Database(draft / old.path.name, old.schema, is_owner=True) for old in originals)
    with journal.writing() as connection:
        connection.execute("DELETE FROM events WHERE end_ms < ? OR start_ms >= ?", span)
        connection.execute("DELETE FROM reviews WHERE end_ms <= ? OR start_ms >= ?", span)
        connection.execute("DELETE FROM earlier_verdicts WHERE event_id NOT IN (SELECT id FROM events)")
    with progress.writing() as connection:
        connection.execute("DELETE FROM checkpoints WHERE time_ms < ? OR time_ms > ?", span)
        connection.execute("DELETE FROM unjudged WHERE start_ms < ? OR start_ms >= ?", span)
        connection.execute("DELETE FROM bookmarks")
        connection.execute("DELETE FROM outputs")
    journal.shrink()
    progress.shrink()
