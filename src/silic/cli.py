"""The `silic` command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_origin

import click
import yaml

from silic import __version__
from silic.collector import collect_seldom
from silic.errors import SilicError
from silic.settings import Settings, name_setting, read_settings

Command = Callable[..., None]


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (SilicError, OSError) as error:
            raise click.ClickException(str(error)) from None


def _setting_flags(*only: str) -> Callable[[Command], Command]:
    def add_flags(command: Command) -> Command:
        for name, field in reversed(Settings.model_fields.items()):
            if name in only or not only:
                default = "" if field.default in (None, {}) else f" Default: {field.default}."
                is_switch = field.annotation is bool
                bare: Any = {"is_flag": False, "flag_value": "true"} if is_switch else {}
                command = click.option(
                    f"--{name.replace('_', '-')}",
                    metavar="VALUE",
                    # A switch works bare, and with true or false.
                    **bare,
                    help=f"{field.description}{default}",
                    envvar="SILIC_DATABASE" if name == "database" else None,
                )(command)
        return command

    return add_flags


def _settings(flags: dict[str, Any]) -> Settings:
    for name, text in flags.items():
        if text is not None and get_origin(Settings.model_fields[name].annotation) is dict:
            try:
                # The base loader keeps 007 and no as text.
                flags[name] = yaml.load(text, yaml.BaseLoader)
            except yaml.YAMLError:
                raise SilicError(
                    f"{name_setting(name)} is not a mapping. Write it as '{{a: b, c: d}}'."
                ) from None
    return read_settings(flags)


def _report(step: str) -> None:
    click.echo(f"{step} ...", err=True)


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Infer gender, age band, income band and employment from trips or GPS points."""
    collect_seldom()


@main.command()
@click.option("--full-refresh", is_flag=True, help="Keep nothing from the last build.")
@_setting_flags()
def run(full_refresh: bool, **flags: Any) -> None:
    """Enrich trips or points, with dbt build. With no input, run the synthetic demo."""
    from silic.warehouse.build import build

    click.echo(build(_settings(flags), _report, full_refresh=full_refresh))


@main.command()
@_setting_flags()
def estimate(**flags: Any) -> None:
    """Show what a build would send to the LLM, and its cost. It sends nothing.

    Give the flags of the build. With --evaluate, the estimate is for an evaluation.
    """
    from silic.warehouse import estimating

    click.echo(estimating.estimate(_settings(flags), _report))


@main.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the paper's tables and figures. With --preset paper: silic_paper.",
)
@_setting_flags(*(name for name in Settings.model_fields if name != "evaluate"))
def evaluate(out: Path | None, **flags: Any) -> None:
    """Build, and score every method on the labels, into the table evaluation."""
    from silic.warehouse import commands

    click.echo(commands.evaluate(_settings(flags | {"evaluate": True}), out, _report))


@main.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="silic_report.html",
    show_default=True,
    help="The file to write.",
)
@_setting_flags("database")
def report(out: Path, **flags: Any) -> None:
    """Write one HTML page about the last build: its quality, its shares, and what to trust."""
    from silic.warehouse import commands

    commands.write_report(_settings(flags).database, out)
    click.echo(f"Wrote {out}.")


@main.command()
@click.argument("ids", nargs=-1, required=True)
@_setting_flags("database", "llm_cache", "engine", "spark_warehouse")
def forget(ids: tuple[str, ...], **flags: Any) -> None:
    """Erase people from every table and the LLM cache, and keep them out of later builds."""
    from silic.warehouse import forgetting

    click.echo(forgetting.forget(_settings(flags), ids))


@main.command()
@click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="model.json",
    show_default=True,
    help="The file to write. Its name goes into model_version.",
)
@_setting_flags(
    *("trips", "persons", "zones", "labels", "format", "columns", "purposes", "modes"),
    *("timezone", "date_order", "attributes", "max_iterations", "seed"),
)
def train(folder: Path | None, out: Path, **flags: Any) -> None:
    """Train a model on a labelled survey.

    FOLDER holds trips, labels and perhaps persons and zones, as .csv or .parquet files.
    """
    from silic.inputs.presets.surveys import SURVEYS, survey_files
    from silic.warehouse import training

    if folder and flags["format"] in SURVEYS:
        files = survey_files(flags["format"], str(folder))
    else:
        names = ("trips", "persons", "zones", "labels") if folder else ()
        paths = (Path(folder or "", name + end) for end in (".parquet", ".csv") for name in names)
        files = {path.stem: str(path) for path in paths if path.is_file()}
    flags |= {name: file for name, file in files.items() if not flags[name]}
    for name in ("trips", "labels"):
        if flags[name] is None:
            raise SilicError(f"Training needs {name}. Give a folder with {name}.csv, or --{name}.")
    if not out.parent.is_dir():
        raise SilicError(f"There is no folder {out.parent} for the model. Make it first.")
    model = training.train(_settings(flags), out.stem, _report)
    model.save(out)
    click.echo(
        f"Wrote {model.version} to {out}. On one weekday, in households that it had not seen:"
    )
    for attribute, scores in model.card["weekday"].items():
        click.echo(f"  {attribute:<12} AUC {scores['auc']:.3f}  skill {scores['skill']:.3f}")


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--people", type=click.IntRange(1), default=300, show_default=True)
@click.option("--days", type=click.IntRange(1), default=7, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--file-format", type=click.Choice(["csv", "parquet"]), default="csv")
@click.option(
    "--ping-seconds", type=click.IntRange(1), help="Also write GPS points this far apart."
)
@click.option(
    "--motion-triggered", is_flag=True, help="The phones are silent while they are still."
)
def simulate(
    folder: Path, people: int, days: int, file_format: Literal["csv", "parquet"], **options: Any
) -> None:
    """Write synthetic trips, persons, zones and labels to FOLDER."""
    from silic import simulator

    for name in ("trips", "persons", "zones", "labels", "points", "true_stays"):
        if (path := folder / f"{name}.{file_format}").exists():
            raise SilicError(f"{path} exists. Delete it, or name another folder.")
    simulator.write(folder, simulator.simulate(people, days, **options), file_format)
    click.echo(f"Wrote {people:,} synthetic people to {folder}.")
