"""What every scheme declares."""

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from ..core.arrays import Floats, Ints
from ..core.options import Options
from ..core.plan import Plan
from ..core.settings import SampleKind
from ..r import draws
from .population import Population

if TYPE_CHECKING:
    from .splitter import Splitter

FixedInterval = Literal["closed_form", "bootstrap"]


class Scheme(Options):
    scheme: ClassVar[str]
    ranks_within_folds: ClassVar[bool] = True  # a fold holds enough independent rows for a C-index

    name: str | None = Field(None, min_length=1)

    @property
    def label(self) -> str:
        return self.name or self.scheme

    @property
    def shared(self) -> bool:
        """Whether all models meet the same splits."""
        return True

    @property
    def fixed_interval(self) -> FixedInterval | None:
        """How to give an interval where one fixed model meets one set of rows; None where there are many."""
        return None

    def split_count(self, population: Population) -> int:
        """Known without drawing. Raises InputError where the data are too few for the options."""
        raise NotImplementedError

    def draw(self, population: Population) -> Plan:
        """Runs in a worker, with R seeded."""
        raise NotImplementedError

    def plans(self, population: Population, seed: int, sample_kind: str, models: int = 1) -> list[Plan]:
        """One plan for all models or, where they do not share splits, one for each in turn."""
        draws.set_seed(seed, sample_kind)
        return [self.draw(population) for _ in range(1 if self.shared else models)]

    def fold_weights(self, sizes: Ints, weight_sums: Floats) -> Floats | None:
        """Each split's weight in the average; None for equal weights."""
        return None

    def group_labels(self, population: Population) -> tuple[str, ...]:
        """The folds' names, where each gets figures of its own."""
        return ()

    def splitter(self, seed: int = 1, sample_kind: SampleKind = "Rejection") -> "Splitter":
        """These splits for scikit-learn's `cv=`."""
        from .splitter import Splitter

        return Splitter(self, seed, sample_kind)


class RandomScheme(Scheme):
    stratify: bool = False
    share_splits: bool = True

    @property
    def shared(self) -> bool:
        return self.share_splits
