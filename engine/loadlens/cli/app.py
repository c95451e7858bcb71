"""The `loadlens` command. The desktop package adds the commands that need Qt."""

import typer

from loadlens.cli.analyze import analyze
from loadlens.cli.convert import convert
from loadlens.cli.forget import forget
from loadlens.cli.simulate import simulate
from loadlens.cli.train import train
from loadlens.cli.watch import watch

app = typer.Typer(
    help="Tells why a coal-fired unit misses its load command, and watches each mill.",
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(convert)
app.command()(train)
app.command()(analyze)
app.command()(watch)
app.command()(forget)
app.command()(simulate)
