"""Real processes that die, hang or are interrupted."""

import os
import signal

import foldbridge as fb


def is_busy(project, process, name, workers=1):
    found = project.r_workers(process)
    return project.is_running(name) and len(found) >= workers and found


def test_a_time_out_costs_that_study_alone(project):
    project.endless("a")
    project.study("b")
    result = fb.batch(project.studies, project.out, formats="json", jobs=1, timeout=4)
    assert [each.status for each in result.studies] == ["failed", "done"]
    assert "timed out" in result.failed[0].error
    assert not (project.out / "a").exists()


def test_a_dead_worker_costs_that_study_alone_and_the_exit_status_says_so(project):
    project.endless("a")
    project.study("b")
    process = project.start_batch("--jobs", 1)
    (worker,) = project.wait_for(lambda: is_busy(project, process, "a"))
    begun = worker.cpu_times().user
    project.wait_for(lambda: worker.cpu_times().user > begun + 0.3)
    worker.kill()
    printed, _ = process.communicate()
    assert process.returncode == 1
    assert "Failed: a " in printed and "stopped unexpectedly" in printed and "1 done, 0 up to date, 1 failed" in printed
    assert project.results("b")["selected"]


def test_bad_arguments_exit_with_2(project):
    process = project.start_batch()
    assert "holds no study file" in process.communicate()[1]
    assert process.returncode == 2


def test_one_large_study_spreads_over_the_workers_and_ctrl_c_ends_them_all(project):
    project.endless("a")
    process = project.start_batch("--jobs", 2)
    # One more holds the study, and only waits.
    workers = project.wait_for(lambda: is_busy(project, process, "a", workers=3))
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate()
    assert process.returncode == 130 and "Traceback" not in errors
    project.wait_for(lambda: project.have_ended(workers))
    assert not project.is_running("a")
    assert "not_run" in (project.out / "index.csv").read_text(encoding="utf-8")


def test_spreading_changes_no_number(project):
    file = project.study("a", 'validation = [{ scheme = "kfold", repeats = 20 }]', ["sick ~ x", "sick ~ x + z"])
    (study,) = fb.batch(file, project.out, formats="json", jobs=2).studies
    assert study.load().findings.model_dump() == fb.run(file, jobs=1).findings.model_dump()


def test_after_kill_9_no_worker_is_left_and_the_next_run_completes(project):
    project.study("m", below=f"[matrix]\nseed = {list(range(16))}")
    process = project.start_batch("--jobs", 2)
    project.wait_for(lambda: len(list(project.out.glob("m/*/results.json"))) >= 2)
    children = process.children(recursive=True)
    process.kill()
    project.wait_for(lambda: project.have_ended(children))
    kept = {each.parent.name: fb.load(each).findings for each in project.out.glob("m/*/results.json")}

    process = project.start_batch("--jobs", 1)
    printed, _ = process.communicate()
    assert process.returncode == 0 and " 0 failed" in printed
    assert [project.results(f"m/seed-{seed}")["study"]["seed"] for seed in range(16)] == list(range(16))
    assert all(fb.load(project.out / "m" / name).findings == findings for name, findings in kept.items())
    assert not list(project.out.rglob(".foldbridge-stage-*"))
