"""Batches of small studies to PDF: their rate against single runs, the second worker's gain, and worker memory."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import foldbridge as fb
import psutil

from .measure import print_row, run_quietly, seconds
from .simulated import RESPONSES, cohort, formula

_COMMAND = [sys.executable, "-m", "foldbridge"]
_ROWS = 300
_FIRST_HAN = 0x4E00


def write_studies(folder: Path, count: int, *, chinese: bool) -> list[Path]:
    """Each has its own data and two models under 10-fold cross-validation. The outcome types take turns."""
    folder.mkdir()
    kinds, files = list(RESPONSES), []
    for number in range(count):
        kind, name = kinds[number % len(kinds)], f"study-{number:03}"
        cohort(_ROWS, 5, seed=number).to_csv(folder / f"{name}.csv", index=False)
        # A new character in every title, as hospitals' names bring, needs a new subset of the font.
        top = f'language = "zh"\ntitle = "{chr(_FIRST_HAN + 7 * number)}医院"' if chinese else f'title = "{name}"'
        models = "".join(f'[[models]]\nformula = "{formula(kind, columns)}"\n' for columns in (2, 5))
        files.append(folder / f"{name}.toml")
        files[-1].write_text(
            f'{top}\n[data]\nsource = "{name}.csv"\n{models}[[validation]]\nscheme = "kfold"\n', encoding="utf-8"
        )
    return files


def show_rates(files: list[Path], singles: int, out: Path) -> None:
    def single_runs() -> None:
        for file in files[:singles]:
            run_quietly([*_COMMAND, "run", file, "--out", out / "single" / file.stem])

    def batch(jobs: int) -> float:
        command = [*_COMMAND, "batch", *files, "--out", out / f"jobs-{jobs}", "--jobs", str(jobs)]
        return seconds(lambda: run_quietly(command))

    run_quietly([*_COMMAND, "run", files[0], "--out", out / "first"])  # fills the file and font caches
    single, one, two = seconds(single_runs) * len(files) / singles, batch(1), batch(2)
    sampled = f" (scaled from {singles})" if singles < len(files) else ""
    times = {
        f"one `foldbridge run` each{sampled}": single,
        "`batch --jobs 1`": one,
        "`batch --jobs 2`": two,
        "the same again, all up to date": batch(2),
    }
    print_row(f"{len(files)} studies to PDF", "seconds", "studies a minute", "against single runs", header=True)
    for name, taken in times.items():
        print_row(name, f"{taken:.1f}", f"{60 * len(files) / taken:.0f}", f"{single / taken:.2f}×")
    print(f"\nThe second worker gives {one / two:.2f}×.\n")


def show_memory(files: list[Path], out: Path) -> None:
    """Every study goes through one worker, which is the largest child process."""
    step = max(1, len(files) // 10)

    def look(stage: str, done: int, total: int) -> None:
        if stage == "studies" and done and done % step == 0:
            resident, worker = max((each.memory_info().rss, each.pid) for each in psutil.Process().children())
            print_row(done, worker, f"{resident / 1e6:.0f}")

    print_row("studies done", "worker's process id", "resident MB", header=True)
    if failed := fb.batch(files, out, jobs=1, progress=look).failed:
        raise RuntimeError(failed[0].error)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench batch", description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=100, help="studies to time; memory takes twice as many")
    parser.add_argument("--singles", type=int, default=12, help="how many single runs to time, and scale up from")
    parser.add_argument("--only", choices=("rates", "memory"))
    parser.add_argument("--chinese", action="store_true", help="reports in Chinese, each with a new character")
    arguments = parser.parse_args()
    size = arguments.size
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = write_studies(folder / "studies", 2 * size, chinese=arguments.chinese)
        if arguments.only != "memory":
            show_rates(files[:size], min(size, arguments.singles), folder)
        if arguments.only != "rates":
            show_memory(files, folder / "memory")
