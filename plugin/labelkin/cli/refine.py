"""`labelkin refine`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labelkin.cli.evaluate import show
from labelkin.cli.read_options import read_options
from labelkin.cli.terminal import print_json, printable, progress_bars
from labelkin.collection import Collection
from labelkin.report.tables import SCORE_COLUMNS, Table, figure, figures

if TYPE_CHECKING:
    from labelkin.refining import Refinement
    from labelkin_ranker.specialists.trial import Trial

_FEW = 20
_STAGES = {
    "system": "{system}",
    "system_filtered": "{system} + filter",
    "rules": "Recall rules",
    "rules_filtered": "Recall rules + filter",
    "no_children": "Recall rules, no children*",
    "no_children_filtered": "No children* + filter",
    "specialist": "Specialist",
}


@click.command("refine")
@click.argument("name")
@click.argument("labels", nargs=-1, metavar="[LABEL]...")
@click.option("--worst", type=click.IntRange(min=1), metavar="N", help="The N with most errors.")
@click.option("--check-tags", is_flag=True, help="Every MeSH check tag that the model knows.")
@click.option("--dry-run", is_flag=True, help="Print the tables, and change nothing.")
@click.option(
    "--run",
    type=click.Path(path_type=Path),
    help="Refine another system's output, as JSON Lines or from MTI. The model stays as it is.",
)
@click.option(
    "--documents",
    metavar="FILE",
    help="Labelled documents that are not indexed: more to judge on, or those of the run.",
)
@click.option("--output", type=click.Path(path_type=Path), help="Write the refined run here.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N")
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@read_options
def command(name: str, labels: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Train a specialist for each LABEL, an id or a name; with none, for the five worst.

    One that wins on held-out documents is kept, and `suggest` uses it until the next `train`.
    """
    with Collection.open(name) as collection, progress_bars() as progress:
        refinement = collection.refine(*labels, progress=progress, **options)
    if output_format == "json":
        print_json(refinement.to_json(), indent=True)
        return
    click.echo(
        f"{refinement.choosing_documents:,} documents helped to fit the specialists; "
        f"{refinement.judging_documents:,} others judge them."
    )
    for trial in refinement.trials:
        _print_trial(trial, refinement.system)
    click.echo(f"\n{printable(_conclusion(refinement, options))}")


def _print_trial(trial: Trial, system: str) -> None:
    rows = [
        [title.format(system=system), *figures(stage.scores), stage.method or ""]
        for key, title in _STAGES.items()
        if (stage := trial.stages.get(key))
    ]
    title = f"{trial.name} ({trial.id}), true in {trial.positives:,} judging documents"
    outcome = f"The specialist {'wins' if trial.kept else 'does not win'}: {trial.reason}."
    if trial.positives < _FEW and not trial.kept:
        outcome += " To judge it on more documents, give some with --documents."
    show(
        Table(title, ["Method", *SCORE_COLUMNS, "Filter"], rows if trial.positives else [], outcome)
    )
    if trial.too_broad and trial.positives:
        click.echo(
            f"* Without the {trial.too_broad:,} of the rules' {trial.false_positives:,} false "
            f"positives that have a narrower label. An analysis only: it uses the true labels."
        )
    if trial.rules:
        rules = [[rule.text, figure(rule.precision), figure(rule.recall)] for rule in trial.rules]
        show(Table("", ["Recall rule, on its training documents", *SCORE_COLUMNS[:2]], rules))


def _conclusion(refinement: Refinement, options: dict[str, Any]) -> str:
    kept = sum(trial.kept for trial in refinement.trials)
    wins = f"Specialists that win: {kept} of {len(refinement.trials)}."
    if refinement.model:
        return f"{wins} Model {refinement.model} now answers."
    if options["output"] and not options["dry_run"]:
        return f"{wins} Wrote {options['output']}."
    return f"{wins} The model is unchanged."
