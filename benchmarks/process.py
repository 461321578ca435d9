"""Whole processes, as a user waits for them: start-up, rendering and memory."""

import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import foldbridge as fb

from .measure import peak_megabytes, print_row, run_quietly, seconds, shown, typical
from .simulated import cohort, formula

EXAMPLES = Path(str(files("foldbridge.examples")))
PEERS_R = Path(__file__).with_name("peers.R")
METRIC = {"lm": "mse", "glm": "brier", "coxph": "c_index"}


def command_seconds(*command: str | Path) -> float:
    return typical(lambda: seconds(lambda: run_quietly(command)))


def commands(folder: Path) -> None:
    print_row("command", "time", header=True)
    print_row("`--help`", shown(command_seconds("foldbridge", "--help")))
    print_row(
        "the Auto example to PDF", shown(command_seconds("foldbridge", "run", EXAMPLES / "auto.toml", "-o", folder))
    )
    data, model = folder / "8000.csv", formula("coxph", 9)
    cohort(8000, 9).to_csv(data, index=False)
    peer = seconds(lambda: run_quietly(["Rscript", PEERS_R, "rms_cox_500", model, data, "once"]))
    bootstrap = ["foldbridge", "compare", data, "-m", model, "-v", "bootstrap", "-o", folder]
    for label, options in {
        "C-index, JSON": ["--set", "metrics=c_index", "--format", "json"],
        "C-index, JSON, one worker": ["--set", "metrics=c_index", "--format", "json", "--jobs", "1"],
        "every metric, PDF": [],
    }.items():
        own = command_seconds(*bootstrap, *options)
        print_row(f"bootstrap 500, Cox, 8,000 rows: {label}", f"{shown(own)}; rms {shown(peer)}, {peer / own:.1f}×")


def rendering(folder: Path) -> None:
    from pypdf import PdfReader

    print_row("report", "pages", "warm", "`foldbridge render`", header=True)
    for name in ("lung", "rotterdam"):
        result = fb.run(EXAMPLES / f"{name}.toml", folder / name, formats="json")
        for language in ("en", "zh"):
            warm = typical(lambda: seconds(lambda: result.report(folder / "r.pdf", language=language)))  # noqa: B023
            cold = command_seconds("foldbridge", "render", folder / name, "--language", language)
            print_row(f"{name}, {language}", len(PdfReader(folder / "r.pdf").pages), shown(warm), shown(cold))


def memory(folder: Path) -> None:
    data = folder / "large.csv"
    cohort(200_000, 20).to_csv(data, index=False)
    print_row("10-fold, 200,000 × 20", "foldbridge", "plain R loop", "ratio", header=True)
    for kind, metric in METRIC.items():
        options = ["-v", "kfold", "--set", f"metrics={metric}", "--format", "json", "--jobs", "1", "-o", folder]
        own = peak_megabytes(["foldbridge", "compare", data, "-m", formula(kind, 20), *options])
        loop = peak_megabytes(["Rscript", PEERS_R, f"loop_{kind}", formula(kind, 20), data, "once"])
        print_row(kind, f"{own:.0f} MB", f"{loop:.0f} MB", f"{own / loop:.2f}")


def main() -> None:
    for part in (commands, rendering, memory):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
            print()
