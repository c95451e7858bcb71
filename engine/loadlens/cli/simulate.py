"""`loadlens simulate`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from loadlens.base.clock import DAY_MS, SECOND_MS
from loadlens.base.errors import InputError
from loadlens.cli.console import running, tell

_MOST_DAYS = 1100
_YEARS = range(1990, 2095)
"""The longest record still ends in a year that LoadLens reads."""


def simulate(
    out: Annotated[Path, typer.Option(help="The folder for export.csv, site.toml and labels.csv.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")] = 0,
    days: Annotated[float, typer.Option(help=f"How long a record, up to {_MOST_DAYS}.")] = 1,
    unit: Annotated[Literal["demo", "other"], typer.Option(help="The demo unit, or a second plant.")] = "demo",
    tags: Annotated[int | None, typer.Option(help="How many tags, if not the unit's usual ones.")] = None,
    faults: Annotated[
        Literal["natural", "even", "healthy"],
        typer.Option(help="About ten a day, some causes rare; every cause in turn; or none."),
    ] = "natural",
    start: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The first day, in UTC. It sets the season.")
    ] = None,
) -> None:
    """Make a simulated unit's export, settings and labels."""
    with running() as task:
        if not 0 < days <= _MOST_DAYS:
            raise InputError(f"--days must be more than 0 and at most {_MOST_DAYS}, not {days:g}.")
        if start and start.year not in _YEARS:
            raise InputError(f"--start must be in the years {_YEARS[0]} to {_YEARS[-1]}, not {start.year}.")
        from loadlens.plant.site_file import read_site
        from loadlens.simulator.export import write_simulation
        from loadlens.simulator.simulation import DEFAULT_START_MS, simulator_for

        settings = out / "site.toml"
        is_simulation = settings.exists() and read_site(settings).is_simulated
        if not is_simulation and any((out / name).exists() for name in ("export.csv", "site.toml", "labels.csv")):
            raise InputError(f"{out} holds files of your own that would be replaced. Give --out another folder.")
        start_ms = int(start.replace(tzinfo=UTC).timestamp()) * SECOND_MS if start else DEFAULT_START_MS
        simulator = simulator_for(seed, unit, tags, faults, start_ms)
        labels = write_simulation(simulator, start_ms, start_ms + max(round(days * DAY_MS), 1), out, task)
    costly = sum(label.costs_load for label in labels)
    tell(f"Simulated {len(simulator.info)} tags into {out}. Faults: {len(labels)}, of which {costly} cost load.")
