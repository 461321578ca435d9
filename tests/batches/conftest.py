import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from cases import patients

# It runs for minutes, and is only ever stopped.
ENDLESS = 'refit = "formula"\nvalidation = [{ scheme = "kfold", k = 20, repeats = 1000 }]'


class Project:
    """A folder of data and studies, with the processes that a test starts on it."""

    def __init__(self, root):
        self.root, self.studies, self.out, self.started = root, root / "studies", root / "out", []
        self.studies.mkdir()
        self.data = patients(120).drop(columns="id")
        self.data.to_csv(self.studies / "d.csv", index=False)

    def study(self, name, top="", formulas=("y ~ x", "y ~ x + z"), source="d.csv", below=""):
        file = self.studies / f"{name}.toml"
        file.parent.mkdir(exist_ok=True)
        models = ", ".join(f"{{ formula = {json.dumps(each, ensure_ascii=False)} }}" for each in formulas)
        if "validation" not in top:
            top += '\nvalidation = [{ scheme = "kfold", k = 3 }]'
        named = f'source = "{source}"' if source else ""
        file.write_text(f"{top}\nmodels = [{models}]\n[data]\n{named}\n{below}", encoding="utf-8")
        return file

    def endless(self, name):
        return self.study(name, ENDLESS, ["sick ~ x + z + group"] + [f"sick ~ poly(x, {k})" for k in range(1, 6)])

    def start(self, *arguments, module="foldbridge", **options):
        options = {"cwd": self.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.started.append(psutil.Popen(command, text=True, start_new_session=True, **options))
        return self.started[-1]

    def start_batch(self, *arguments):
        return self.start("batch", self.studies, "--out", self.out, "--format", "json", *arguments)

    def results(self, name, out=None):
        return json.loads(((out or self.out) / name / "results.json").read_text(encoding="utf-8"))

    def is_running(self, name):
        return any((self.out / name).glob(".foldbridge-stage-*"))

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    @staticmethod
    def r_workers(process):
        """Its descendants that have loaded R."""
        found = []
        for each in process.children(recursive=True):
            try:
                found += [each] * any("libR." in region.path for region in each.memory_maps())
            except psutil.Error:
                continue
        return found

    @staticmethod
    def have_ended(processes):
        try:
            return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)
        except psutil.NoSuchProcess:
            return False


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    for process in made.started:
        if process.poll() is None:
            os.killpg(process.pid, 9)
        process.communicate()
