"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess

import foldbridge as fb
import pytest
from foldbridge.batches import cluster, freshness, software

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def dask(project):
    """The scheduler's address, and each worker's process with its own folder."""
    quiet = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    card = project.root / "scheduler.json"
    project.start("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card, **quiet)
    project.wait_for(lambda: card.exists() and card.read_text().endswith("}"))
    address, workers = json.loads(card.read_text())["address"], {}
    for name in ("first", "second"):
        folder = project.root / name
        folder.mkdir()
        options = ("--nthreads", 1, "--local-directory", folder)
        workers[folder] = project.start("worker", address, *LOOPBACK, *options, cwd=folder, **quiet)
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    return address, workers


def test_a_cluster_gives_this_machines_results_through_a_time_out_and_a_killed_worker(project, dask, monkeypatch):
    address, workers = dask
    project.data[20:].to_csv(project.studies / "other.csv", index=False)
    external = 'validation = [{ scheme = "kfold", k = 3 }, { scheme = "external", source = "other.csv" }]'
    file = project.study("m", external, below=f"[matrix]\nseed = {list(range(6))}")
    project.study("missing", source="absent.csv")

    process = project.start_batch("--scheduler", address)
    victim = project.wait_for(lambda: next((workers[each] for each in workers if any(each.rglob("d.csv"))), None))
    doomed = [victim, *victim.children()]
    lanes = victim.children(recursive=True)
    for each in doomed:
        each.kill()
    printed, _ = process.communicate()
    assert "6 done, 0 up to date, 1 failed" in printed and "absent.csv was not found" in printed
    project.wait_for(lambda: project.have_ended(lanes))
    fb.batch(file, project.root / "local", formats="json", jobs=1)
    for name in (f"m/seed-{seed}" for seed in range(6)):
        assert project.results(name) == project.results(name, project.root / "local")

    (failed,) = fb.batch(project.endless("slow"), project.out, formats="json", scheduler=address, timeout=1).failed
    assert "timed out" in failed.error

    templates = project.root / "templates"
    templates.mkdir()
    (templates / "title.html").write_text("<h1>Our hospital</h1>")
    (study,) = fb.batch(
        project.study("page"), project.out, formats="html", templates=templates, scheduler=address
    ).studies
    assert study.error is None
    assert "Our hospital" in (study.folder / "report.html").read_text(encoding="utf-8")
    assert (study.folder / "rows" / "analysis.csv").is_file()
    (survivor,) = [folder for folder, each in workers.items() if each is not victim]
    assert not list(survivor.rglob("*.csv"))

    monkeypatch.setattr(freshness, "python_versions", lambda: software.python_versions() | {"numpy": "0"})
    (failed,) = fb.batch(project.study("old"), project.out, formats="json", scheduler=address).failed
    assert "other software: numpy" in failed.error


@pytest.mark.parametrize("name", ["../outside", "tables/../../outside", "{root}/outside", ""])
def test_a_returned_file_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(fb.FoldbridgeError, match="leads out of its folder"):
        cluster.unpack({"results.json": b"", name.format(root=tmp_path): b""}, tmp_path / "stage")
    assert not list(tmp_path.iterdir())
