"""Judges by content whether a study's folder is up to date."""

import hashlib
from functools import lru_cache, partial
from pathlib import Path

from ..core.errors import FoldbridgeError, InputError
from ..core.record import Record
from ..data.limits import FILE_BYTES, hold_to
from ..output.folder import file_digest
from ..output.stored import read_record
from .plan import Job
from .software import python_versions, r_packages, r_versions
from .supervision import Supervisor
from .work import Order

RECEIPT = ".foldbridge-receipt.json"


class Receipt(Record):
    """It vouches for the files only while each has its digest, so one that outlives a kill misleads nobody."""

    inputs: str
    outputs: dict[str, str]


class Freshness:
    """Within one batch, a file or a version is looked up once, however many studies use it."""

    def __init__(self, order: Order, supervisor: Supervisor) -> None:
        templates = [(str(each), file_digest(Path(order.templates or "", each))) for each in order.template_files]
        self._asked = (sorted(order.reports), sorted(order.allow), templates)
        self._r_versions = lru_cache(None)(lambda packages: supervisor.in_lane(partial(r_versions, packages)))
        self._digest = lru_cache(None)(lambda path, stamp: file_digest(path))

    def software(self, job: Job) -> dict[str, str]:
        return python_versions() | self._r_versions(r_packages(job))

    def inputs(self, job: Job) -> str:
        """A digest of all that decides the job's output. Comments and layout in the study file do not."""
        files = [self._content(path) for path in job.study.files] if job.study else []
        whole = (job.variant.table, files, self._asked, self.software(job))
        return hashlib.sha256(ascii(whole).encode()).hexdigest()

    def write_receipt(self, job: Job, inputs: str, stage: Path) -> None:
        if self.inputs(job) != inputs:
            raise FoldbridgeError("Its data changed while the batch was running. Run the batch again.")
        outputs = {str(each.relative_to(stage)): file_digest(each) for each in stage.rglob("*") if each.is_file()}
        (stage / RECEIPT).write_text(Receipt(inputs=inputs, outputs=outputs).model_dump_json(), encoding="utf-8")

    def _content(self, path: Path) -> str:
        status = path.stat()
        hold_to(FILE_BYTES, status.st_size, path.name, "bytes")
        return self._digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def is_up_to_date(folder: Path, inputs: str) -> bool:
    try:
        receipt = read_record(Receipt, folder / RECEIPT)
        return receipt.inputs == inputs and all(
            file_digest(folder / name) == digest for name, digest in receipt.outputs.items()
        )
    except (InputError, OSError):
        return False
