"""A study: its settings, the candidate models and the ways to validate them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeVar

from ..core.errors import InputError, suggest
from ..core.options import Options
from ..core.result import APPARENT
from ..core.settings import Settings
from ..metrics import METRICS
from ..models import Kind
from ..models.candidates import name_candidates
from ..schemes import SCHEMES, External, KFold, Scheme

AnyOptions = TypeVar("AnyOptions", bound=Options)


@dataclass(frozen=True)
class Study:
    settings: Settings
    models: dict[str, Kind]
    validations: dict[str, Scheme]  # with none, `default_validation` stands in

    @property
    def files(self) -> list[Path]:
        """Those that it reads."""
        sources = [each.source for each in self.validations.values() if isinstance(each, External)]
        named = (self.settings.data.source, self.settings.report.logo, *sources)
        return [Path(each) for each in named if isinstance(each, str | PathLike) and Path(each).is_file()]

    def with_paths(self, moved: Callable[[Path], Path]) -> "Study":
        """The same study, reading each of its files from another place."""

        def relocated(options: AnyOptions, name: str) -> AnyOptions:
            path = getattr(options, name, None)
            return options.model_copy(update={name: moved(path)}) if isinstance(path, Path) else options

        settings = self.settings
        sections = {"data": relocated(settings.data, "source"), "report": relocated(settings.report, "logo")}
        validations = {name: relocated(scheme, "source") for name, scheme in self.validations.items()}
        return Study(settings.model_copy(update=sections), self.models, validations)

    @classmethod
    def of(cls, settings: Settings, models: Iterable[Kind], validations: Iterable[Scheme]) -> "Study":
        for name in (*(settings.metrics or ()), *filter(None, [settings.select_by])):
            if name not in METRICS:
                raise InputError(
                    f'Unknown metric "{name}".{suggest(name, METRICS)} The metrics are {", ".join(METRICS)}.'
                )
        named: dict[str, Scheme] = {}
        for scheme in validations:
            if scheme.label == APPARENT:
                raise InputError(f'The name "{APPARENT}" is kept for the fit to all rows. Give the validation another.')
            if scheme.label in named:
                raise InputError(f'Two validations are called "{scheme.label}". Tell them apart with name = "…".')
            named[scheme.label] = scheme
        return cls(settings, name_candidates(models), named)


def default_validation(size: int) -> dict[str, Scheme]:
    return {KFold.scheme: KFold(k=max(2, min(10, size)), repeats=5, stratify=True)}


def deciding_validation(validations: dict[str, Scheme]) -> tuple[str, bool]:
    """The validation that the verdict rests on, and whether it may select: external rows never do."""
    preference = list(SCHEMES)
    name = min(validations, key=lambda each: preference.index(validations[each].scheme))
    return name, not isinstance(validations[name], External)
