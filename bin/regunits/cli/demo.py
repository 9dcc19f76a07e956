"""Simulate a small study with planted enhancers and targets, and analyse it."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from regunits.cli import run
from regunits.cli.arguments import new_parser
from regunits.cli.outdir import make_folder


def main(argv: Sequence[str]) -> None:
    parser = new_parser("demo", __doc__)
    parser.add_argument(
        "--outdir",
        type=Path,
        default=Path("regunits-demo"),
        metavar="DIR",
        help="Results folder (default: %(default)s). The inputs go to its subfolder demo_inputs, "
        "where files that are already there are used as they are",
    )
    parser.add_argument("--cpus", metavar="N", help="Cores to use")
    settings = vars(parser.parse_args(argv))

    settings |= _write_inputs(settings["outdir"] / "demo_inputs")
    run.main([f"--{name}={value}" for name, value in settings.items()])


def _write_inputs(folder: Path) -> dict[str, Path]:
    """Files that are already there stay, since the user may have edited them."""
    from regunits.simulate.demo import write_demo

    make_folder(folder)
    with TemporaryDirectory(dir=folder) as fresh:
        options = write_demo(Path(fresh))
        for file in Path(fresh).iterdir():
            if not (folder / file.name).exists():
                file.rename(folder / file.name)
    return {name: folder / file.name for name, file in options.items()}
