"""Runs a batch: plans it, skips what is up to date, shares out the rest and writes the index."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from threading import Event

from ..core.errors import InputError
from ..evaluate.crew import Progress
from ..evaluate.run import check_jobs
from ..output.folder import clear_stages, staged
from ..output.run_files import check_request
from ..r import pool
from ..r.installation import r_home
from .cluster import Cluster, connect
from .folders import assign_folders, sole_use
from .freshness import Freshness, is_up_to_date
from .index import write_index
from .outcome import BatchResult, Headline, Status, StudyOutcome
from .plan import Job, find_study_files, plan_jobs
from .software import r_packages
from .supervision import Supervisor, explain
from .work import Order, run_here


def run_batch(
    paths: Sequence[Path],
    out: Path,
    *,
    formats: str | Sequence[str],
    jobs: int | None,
    timeout: float | None,
    force: bool,
    scheduler: str | None,
    allow: Sequence[str],
    templates: Path | None,
    progress: Progress | None,
) -> BatchResult:
    check_jobs(jobs)
    if timeout is not None and not 0 < timeout < math.inf:
        raise InputError(f"timeout = {timeout:g} is not allowed: it should be a number of seconds above 0.")
    reports = check_request(out, formats, templates=templates)
    # A warm worker may have started in another working folder.
    out, templates = out.resolve(), templates and templates.resolve()
    if templates and out.is_relative_to(templates):
        raise InputError("The output folder is inside the templates folder. Keep the templates in one of their own.")
    files = find_study_files(paths, out)
    r_home()
    supervisor = Supervisor(timeout, Event())
    planned = plan_jobs(files, supervisor)
    with nullcontext() if scheduler is None else connect(scheduler) as cluster, sole_use(out):
        batch = _Batch(planned, out, Order(tuple(reports), tuple(allow), templates), supervisor, cluster)
        # A cluster has a second study waiting for each thread, and no more of the data in memory than that.
        workers = jobs or (2 * cluster.threads if cluster else pool.cores())
        return batch.run(workers, force, progress or (lambda stage, done, total: None))


class _Batch:
    def __init__(self, jobs: list[Job], out: Path, order: Order, supervisor: Supervisor, cluster: Cluster | None):
        self._jobs, self._order, self._supervisor, self._cluster = jobs, order, supervisor, cluster
        self._freshness = Freshness(order, replace(supervisor, timeout=None))
        languages = Counter(job.study.settings.language for job in jobs if job.study)
        self._language = max(languages, key=languages.__getitem__, default="en")
        self._inputs = {path for job in jobs for path in (job.file, *(job.study.files if job.study else ()))}
        self._fingerprints: dict[int, str] = {}
        outcomes = [
            StudyOutcome(folder.relative_to(out).as_posix(), job.file, job.variant.label, folder, "not_run")
            for job, folder in zip(jobs, assign_folders(jobs, out), strict=True)
        ]
        self._result = BatchResult(out, outcomes)

    def run(self, workers: int, force: bool, progress: Progress) -> BatchResult:
        outcomes, total = self._result.studies, len(self._jobs)
        for at in range(total):
            progress("checking", at, total)
            self._settle(at, lambda at: self._check(at, force))
        waiting = [at for at in range(total) if outcomes[at].status == "not_run"]
        # Before any folder changes, so that a killed batch leaves no index that vouches for stale results.
        self._write_index()
        if not waiting:
            return self._result
        share, spare = divmod(max(workers, len(waiting)), len(waiting))
        shares = {at: share + (place < spare) for place, at in enumerate(waiting)}
        threads = ThreadPoolExecutor(min(workers, len(waiting)))
        try:
            progress("studies", 0, len(waiting))
            futures = [threads.submit(self._settle, at, lambda at: self._produce(at, shares[at])) for at in waiting]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                progress("studies", done, len(waiting))
        finally:
            self._supervisor.stop.set()
            threads.shutdown(cancel_futures=True)
            self._write_index()
        return self._result

    def _settle(self, at: int, step: Callable[[int], Status]) -> None:
        """Whatever goes wrong in a step costs that study alone."""
        outcome = self._result.studies[at]
        try:
            if (status := step(at)) != "not_run":
                outcome = replace(outcome, status=status, headline=Headline.read(outcome.folder, self._language))
        except Exception as error:
            if not self._supervisor.stop.is_set():
                # A path that is not UTF-8 could not be written to the index.
                outcome = replace(outcome, status="failed", error=explain(error).encode(errors="replace").decode())
        self._result.studies[at] = outcome

    def _check(self, at: int, force: bool) -> Status:
        job, folder = self._jobs[at], self._result.studies[at].folder
        clear_stages(folder)
        if job.variant.error:
            raise InputError(job.variant.error)
        self._fingerprints[at] = self._freshness.inputs(job)
        return "up_to_date" if not force and is_up_to_date(folder, self._fingerprints[at]) else "not_run"

    def _produce(self, at: int, workers: int) -> Status:
        """The worker only fills a stage, so one that lingers after a kill can spoil no published file."""
        job, folder, supervisor = self._jobs[at], self._result.studies[at].folder, self._supervisor
        assert job.study is not None
        folder.parent.mkdir(exist_ok=True)  # `staged` would remove it on a failure, while a sibling is starting in it
        with staged(folder, [job.file, *job.study.files]) as stage:
            if self._cluster:
                software = self._freshness.software(job)
                self._cluster.run(supervisor, self._order, job.study, stage, r_packages(job), software)
            else:
                run_here(supervisor, self._order, job.study, stage, workers)
            self._freshness.write_receipt(job, self._fingerprints[at], stage)
        return "done"

    def _write_index(self) -> None:
        write_index(self._result, self._order.reports, self._language, self._inputs)
