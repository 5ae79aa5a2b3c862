import click

from labelkin.cli.terminal import print_json, printable
from labelkin.collection import Collection
from labelkin.describing import ModelInfo


@click.command("info")
@click.argument("name")
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
def command(name: str, output: str) -> None:
    """Describe the collection NAME and its model."""
    with Collection.open(name) as collection:
        info = collection.info()
    if output == "json":
        print_json(info.to_json(), indent=True)
        return
    system = f" ({info.system})" if info.system else ""
    lines = [
        f"Collection  {info.name}, in {info.folder}",
        f"Store       {info.url or 'embedded'}",
        f"Language    {info.language}",
        f"Documents   {info.documents:,}",
        f"Vocabulary  {info.labels:,} labels{system}",
    ]
    untrained = [f"Model       none yet: run `labelkin train {name}`"]
    for line in lines + (describe_model(info.model) if info.model else untrained):
        click.echo(printable(line))


def describe_model(model: ModelInfo) -> list[str]:
    quality = model.held_out
    sampled = f" ({model.sampled:,} sampled)" if model.sampled < model.documents else ""
    history = f", {model.history:,} label sets without text" if model.history else ""
    threshold = "" if model.threshold is None else f" at a threshold of {model.threshold:.2f}"
    return [
        f"Model       {model.id}, preset {printable(model.preset)}, seed {model.seed}",
        f"Trained on  {model.documents:,} documents{sampled}{history} and {model.labels:,} labels",
        f"Held out    MAP@25 {quality.map:.3f} on {quality.documents:,} documents",
        f"            micro-F1 {quality.f1:.3f}, precision {quality.precision:.3f} and "
        f"recall {quality.recall:.3f}{threshold}",
    ]
