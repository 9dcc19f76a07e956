"""Write the files that follow from the library's options and steps. Run by `make generate`."""

import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from regunits import steps
from regunits.cli.arguments import described, is_output
from regunits.cli.step import with_findings
from regunits.options.declare import Option, options_of
from regunits.options.groups import GROUPS
from regunits.simulate import demo

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by `make generate`; do not edit."

# Other steps are `process_single`. conf/resources.config says what a label grants.
LABELS = {
    "count_rna": "process_low",
    **dict.fromkeys(["classify_cell_types", "enrich_motifs", "find_cell_states"], "process_medium"),
    "train_hmm": "process_high",
}
# They do their real work in a stub run too, so that there is a plan to follow.
CHECKS = ("list_files", "read_header", "check_inputs")


def _driver_option(name: str, kind: type, default: Any, help: str, *choices: str) -> Option:
    return Option(name, kind, default, help, None, None, choices)


NEXTFLOW = [
    _driver_option("outdir", Path, "results", "Results folder"),
    _driver_option(
        "publish_dir_mode",
        str,
        "copy",
        "How results get from the work folder to --outdir",
        *("copy", "copyNoFollow", "link", "symlink", "rellink", "move"),
    ),
    _driver_option("container", str, None, "Image, in place of the one that `make` builds"),
    _driver_option("queue", str, None, "Slurm partition or AWS Batch job queue"),
    _driver_option("cluster_options", str, None, "Further options for Slurm's sbatch"),
    _driver_option("aws_region", str, None, "Region of the AWS Batch queue"),
    _driver_option("aws_cli_path", str, None, "Path of the AWS CLI on the Batch instances"),
    _driver_option(
        "aws_spot_attempts",
        int,
        None,
        "Attempts at a task that loses its spot instance: your config's, or else 3",
    ),
    _driver_option(
        "ignore_params", str, None, "Parameters not to refuse as unknown, comma-separated"
    ),
    _driver_option("trace_report_suffix", str, None, "Ends Nextflow's report names: the time"),
    _driver_option("help", bool, False, "List the options"),
]
SECTIONS = {str(group.__doc__).splitlines()[0]: options_of(group) for group in GROUPS}
SECTIONS["Nextflow"] = NEXTFLOW

_PROCESS = """\
// {summary}
// {notice}
process {name} {{
    tag "${{meta.id}}"
    label '{label}'

    input:
    tuple(
{inputs}
    )

    output:
{outputs}

    script:
    {script}

    stub:
    {stub}
}}
"""
_COMMON_INPUTS = {
    "val(meta)": "id, sample, condition and mark",
    "val(command_lines)": "The arguments of each call of the step",
    "val(resume_key)": "What else -resume must notice",
}
_SCRIPT = """def args = task.ext.args ?: ''
    command_lines.collect {{ words -> "{step}.py ${{words}}{threads} ${{args}}" }}.join('\\n')"""
_STUB = '''"""
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \\${path%/*}; touch \\$path; done
    """'''


def generated() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    names = [module.name for module in pkgutil.iter_modules(steps.__path__)]
    return {
        "conf/params.config": _params_config(),
        "conf/test.config": _test_config(),
        "nextflow_schema.json": json.dumps(_schema(), indent=2, ensure_ascii=False) + "\n",
        "docs/options.md": _manual(),
        "containers/environment.yml": _conda_environment(),
    } | {f"modules/steps/{name}.nf": _process(name) for name in names}


def _process(step: str) -> str:
    module = import_module(f"regunits.steps.{step}")
    parameters = inspect.signature(with_findings(module.run)).parameters
    inputs, outputs = dict(_COMMON_INPUTS), {}
    for name, parameter in parameters.items():
        if is_output(parameter.annotation):
            line = f"tuple val(meta), path('out/{name}/*/*'), emit: {name}, optional: true"
            outputs[line] = described(parameter.annotation)[1]
        elif _holds_path(parameter.annotation):
            inputs[f"path({name}, stageAs: 'in/{name}/?/*')"] = described(parameter.annotation)[1]
    outputs["tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all"] = "All of them"
    commas = [","] * (len(inputs) - 1) + [""]
    threads = " --threads=${task.cpus}" * ("threads" in parameters)
    script = _SCRIPT.format(step=step, threads=threads)
    return _PROCESS.format(
        summary=str(module.__doc__).splitlines()[0],
        notice=NOTICE,
        name=step.upper(),
        label=LABELS.get(step, "process_single"),
        inputs="\n".join(
            f"        {line}{comma} // {help}"
            for (line, help), comma in zip(inputs.items(), commas, strict=True)
        ),
        outputs="\n".join(f"    {line} // {help}" for line, help in outputs.items()),
        script=script,
        stub=script if step in CHECKS else _STUB,
    )


def _holds_path(annotation: Any) -> bool:
    return annotation is Path or any(map(_holds_path, get_args(annotation)))


def _conda_environment() -> str:
    """With the pins spelled out, as Nextflow rebuilds an environment only if this text changes."""
    pins = (ROOT / "containers/requirements.txt").read_text().splitlines()
    head = "channels:\n  - conda-forge\n  - nodefaults\ndependencies:\n  - python=3.12\n  - pip\n"
    return f"# {NOTICE}\n{head}  - pip:\n" + "".join(f"      - {json.dumps(p)}\n" for p in pins)


def _params_config() -> str:
    values = {o.name: _groovy(o.default) for options in SECTIONS.values() for o in options}
    values["trace_report_suffix"] = "new java.util.Date().format('yyyy-MM-dd_HH-mm-ss')"
    return _params("Defaults; docs/options.md explains them.", values)


def _test_config() -> str:
    files = {name: f'"${{projectDir}}/assets/demo/{file}"' for name, file in demo.OPTIONS.items()}
    return _params("The example that `regunits demo` simulates.", files)


def _params(title: str, values: dict[str, str]) -> str:
    lines = "".join(f"    {name} = {value}\n" for name, value in values.items())
    return f"// {title} {NOTICE}\nparams {{\n{lines}}}\n"


def _groovy(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return json.dumps(value)


def _schema() -> dict[str, Any]:
    groups = {
        "_".join("".join(c if c.isalnum() else " " for c in title).lower().split()): {
            "title": title,
            "type": "object",
            "properties": {option.name: _property(option) for option in options},
        }
        for title, options in SECTIONS.items()
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": "nextflow_schema.json",
        "$comment": NOTICE,
        "title": "regunits pipeline parameters",
        "description": "Enhancers, their target genes and the cell states behind them",
        "type": "object",
        "$defs": groups,
        "allOf": [{"$ref": f"#/$defs/{name}"} for name in groups],
    }


def _property(option: Option) -> dict[str, Any]:
    types: dict[type, str] = {bool: "boolean", int: "integer", float: "number"}
    formats = {"outdir": "directory-path", "model": "path"}
    fields = {
        "type": types.get(option.type, "string"),
        "description": option.help,
        "default": option.default,
        "format": formats.get(option.name, "file-path") if option.type is Path else None,
        "schema": "assets/schema_input.json" if option.name == "input" else None,
        "enum": list(option.choices) or None,
        "minimum": option.minimum,
        "maximum": option.maximum,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _manual() -> str:
    lines = [
        f"<!-- {NOTICE} -->",
        "# Options",
        "",
        "`nextflow run` and `regunits run` spell them alike. `regunits run` also takes `--cpus`,",
        "and of the last section only `--outdir`, which it requires.",
    ]
    for title, options in SECTIONS.items():
        lines += ["", f"## {title}", "", "| Option | Default | Meaning |", "|---|---|---|"]
        lines += map(_row, options)
    return "\n".join(lines) + "\n"


def _row(option: Option) -> str:
    default = option.default if isinstance(option.default, str) else json.dumps(option.default)
    choices = f" ({', '.join(f'`{choice}`' for choice in option.choices)})" * bool(option.choices)
    cells = [f"`--{option.name}`", f"`{default}`" * (default != "null"), option.help + choices]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    texts = generated()
    for stale in ROOT.glob("modules/steps/*.nf"):
        stale.unlink()
    for path, text in texts.items():
        (ROOT / path).write_text(text, "utf-8")
