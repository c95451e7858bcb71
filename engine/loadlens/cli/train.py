"""`loadlens train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from loadlens.cli.console import ExportFiles, SitePath, running, tell


class Recipe(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"


def train(
    files: ExportFiles,
    site: SitePath,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    labels: Annotated[Path | None, typer.Option(help="Spans and their causes: start, end, causes.")] = None,
    recipe: Annotated[Recipe, typer.Option(help="'published' follows the two papers to the letter.")] = Recipe.DEFAULT,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
) -> None:
    """Learn a model file from exports. It holds expected values, soft sensors and causes."""
    with running() as task:
        from loadlens.monitor.soft_sensor_options import SoftSensorOptions
        from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
        from loadlens.pipeline.training_files import train_on_files

        options = TrainingOptions(
            diagnoser=DiagnoserOptions(recipe.value), soft_sensor=SoftSensorOptions(recipe.value, seed=seed), seed=seed
        )
        model, report = train_on_files(files, site, labels, out, options, task)
    told = [*report.sentences(), *model.notes]
    for sensor in model.soft_sensors:
        told.append(f"{sensor.name}: RMSE {sensor.rmse:.3g} on the last quarter, held out.")
    expected_tags = len(model.expected.tags) if model.expected else 0
    told.append(
        f"Wrote {out}: tags {expected_tags}, soft sensors {len(model.soft_sensors)}, causes {len(model.causes)}."
    )
    tell("\n".join(told))
