"""Runs studies on a Dask cluster that shares no files with this machine: data goes out, and reports come back."""

import logging
import multiprocessing
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Event

from ..core.errors import FoldbridgeError, InputError, MissingDependencyError
from ..evaluate.study import Study
from ..output.folder import RESULTS
from .software import python_versions, r_versions
from .supervision import Supervisor
from .work import Order, run_here

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60

Files = dict[str, bytes]  # by relative name


@dataclass(frozen=True)
class Parcel:
    study: Study  # its paths are names among `files`
    order: Order
    files: Files
    timeout: float | None
    r_packages: tuple[str, ...]
    software: dict[str, str]


@dataclass(frozen=True)
class Cluster:
    executor: Executor
    threads: int

    def run(
        self,
        supervisor: Supervisor,
        order: Order,
        study: Study,
        stage: Path,
        r_packages: tuple[str, ...],
        software: dict[str, str],
    ) -> None:
        """Fills `stage` with the study's files."""
        places = {path: f"inputs/{position}" for position, path in enumerate(dict.fromkeys(study.files))}
        files = {f"{place}/{path.name}": path.read_bytes() for path, place in places.items()}
        files |= {f"templates/{each}": Path(order.templates or "", each).read_bytes() for each in order.template_files}

        def sent(path: Path) -> Path:
            if path not in places:  # or the worker would read a file of its own at that path
                raise InputError(f"The file {path} was not found.")
            return Path(places[path], path.name)

        parcel = Parcel(study.with_paths(sent), order, files, supervisor.timeout, r_packages, software)
        try:
            returned = supervisor.result_of(self.executor.submit(_run_parcel, parcel))
        except FoldbridgeError:
            raise
        except CancelledError:
            raise FoldbridgeError("The connection to the Dask scheduler was lost.") from None
        except Exception as error:
            raise FoldbridgeError(f"The cluster could not run it: {type(error).__name__}: {error}") from error
        if RESULTS not in returned:
            raise FoldbridgeError(f"The cluster sent back no {RESULTS}.")
        unpack(returned, stage)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    if not address.strip():
        raise InputError("--scheduler needs an address, as in tcp://127.0.0.1:8786.")
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise MissingDependencyError("--scheduler needs Dask: `pip install 'foldbridge[cluster]'`.") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
    # Dask logs a lost connection as a traceback, and each study reports it anyway.
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise FoldbridgeError(f"The scheduler has no worker. Start one with `dask worker {address}`.") from None
        yield Cluster(client.get_executor(pure=False), sum(client.nthreads().values()))


def unpack(files: Mapping[str, bytes], folder: Path) -> None:
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise FoldbridgeError(f'The file name "{name}" from the cluster leads out of its folder.')
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _run_parcel(parcel: Parcel) -> Files:
    """In a thread of a Dask worker. R runs in a lane beside it, so a crash or a time-out spares that worker."""
    from distributed import get_worker

    # A nanny's worker is a daemon, and may start no process lest it be orphaned. A lane ends with its parent.
    multiprocessing.current_process().daemon = False
    _require_same(parcel.software, python_versions() | _r_versions_here(parcel.r_packages))
    # Dask clears a dead worker's own folder, so that no data stay behind.
    with TemporaryDirectory(dir=get_worker().local_directory) as temporary:
        folder = Path(temporary).resolve()
        for name in ("templates", "out"):
            (folder / name).mkdir()
        unpack(parcel.files, folder)
        order = replace(parcel.order, templates=parcel.order.templates and folder / "templates")
        out = folder / "out"
        run_here(Supervisor(parcel.timeout, Event()), order, parcel.study.with_paths(folder.joinpath), out)
        return {str(each.relative_to(out)): each.read_bytes() for each in out.rglob("*") if each.is_file()}


def _r_versions_here(packages: tuple[str, ...]) -> dict[str, str]:
    return Supervisor(None, Event()).in_lane(partial(r_versions, packages))


def _require_same(sender: dict[str, str], here: dict[str, str]) -> None:
    """Otherwise the numbers could depend on which worker took the study, and pass for up to date."""
    differences = [
        f"{name} is {here[name]} there and {version} here"
        for name, version in sender.items()
        if here.get(name, version) != version
    ]
    if differences:
        raise FoldbridgeError(
            f"A cluster worker has other software: {'; '.join(differences)}. Install the same on both."
        )
