"""The searches for vectors of numbers, on any problem."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _native

Genomes = NDArray[np.float32]


@dataclass(frozen=True)
class Archive:
    """The best genome found for each behaviour. Under noise its figures include luck, so score the genomes again."""

    genomes: Genomes
    """`[elites, genome_size]`."""
    fitness: NDArray[np.float64]
    """`[elites]`."""
    measures: NDArray[np.float64]
    """`[elites, measures]`, each a mean over the instances."""
    coverage: float
    """The share of the cells that hold an elite."""


class Search:
    """Maximises over vectors of `genome_size` numbers that are scored on several instances.

    `method` and `settings` are the keys of an experiment's `[search]` section, with instances named by their numbers:
    `Search("ga", 20, 9, infuse=[5])`. `budget` counts trials, of one genome on one instance. Without one, only `ga`
    ends by itself. `genomes` are infused as they are. With `noisy=False`, no trial is repeated.

    `novelty`, `map-elites` and `cma-mae` need `archive={"ranges": [[low, high], ...]}`, with a range for each of the
    measures that `tell` then takes. `auto` uses measures if it is told any, and needs no ranges.
    """

    def __init__(
        self,
        method: str,
        genome_size: int,
        instances: int = 1,
        seed: int = 0,
        *,
        budget: int | None = None,
        noisy: bool = True,
        genomes: ArrayLike | None = None,
        **settings: Any,
    ):
        self.instances = _inputs.whole("instances", instances, 1, 100_000)
        size = _inputs.whole("genome_size", genome_size, 1, 1_000_000)
        endless = {} if budget is not None or method == "ga" else {"generations": 2**32 - 1}
        keys = _inputs.to_json({"method": method, "budget": False if budget is None else budget, **endless, **settings})
        infused = [] if genomes is None else _inputs.finite("genomes", genomes, (None, size)).tolist()
        self._learner = _native.Learner.of_vectors(
            keys, size, instances, noisy, infused, _inputs.whole("seed", seed, 0)
        )
        self._size = size
        self._measures: int | None = len(settings["archive"]["ranges"]) if "archive" in settings else None
        self._advance()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_learner": self._learner.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _learner=_native.Learner.from_json(state["_learner"]))

    def ask(self) -> Genomes:
        """The genomes to score next, `[n, genome_size]`. One that needs several trials has several rows."""
        if self.done:
            raise RuntimeError("the search is done: expected no further ask")
        return self._genomes.copy()

    def tell(self, scores: ArrayLike, measures: ArrayLike | None = None) -> None:
        """Takes `[n, instances]`, or `[n]` for one instance. Only the entries in `needed` are read, and paid for.

        `measures` describe what each genome did: `[n, instances, measures]`, or `[n, measures]` for one instance.
        """
        table = np.asarray(scores, dtype=np.float64)
        table = table[:, None] if table.ndim == 1 and self.instances == 1 else table
        if self.done:
            raise RuntimeError("the search is done: expected no further tell")
        if table.shape != self.needed.shape:
            raise ValueError(f"expected scores of shape {list(self.needed.shape)}, not {list(table.shape)}")
        if (unscored := np.isnan(table) & self.needed).any():
            raise ValueError(
                f"expected a number at {np.argwhere(unscored)[0].tolist()}, not NaN. A failure can score -inf"
            )
        self._learner.tell(table[self._cells].tolist(), [], self._of_trials(measures))
        self._advance()

    def _of_trials(self, measures: ArrayLike | None) -> list[list[float]]:
        """Each trial's measures, of which every `tell` must give equally many."""
        table = np.zeros((*self.needed.shape, 0)) if measures is None else np.asarray(measures, dtype=np.float64)
        table = table[:, None] if table.ndim == 2 and self.instances == 1 else table
        count = table.shape[-1] if self._measures is None and table.ndim == 3 else self._measures
        if table.shape != (*self.needed.shape, count):
            expected = [*self.needed.shape, "measures" if count is None else count]
            found = "none" if measures is None else list(table.shape)
            raise ValueError(f"expected measures of shape {expected}, not {found}")
        self._measures = count
        rows: list[list[float]] = table[self._cells].tolist() if count else []
        return rows

    @property
    def archive(self) -> Archive:
        """The elites of `novelty`, `map-elites` or `cma-mae`, in the order of their cells."""
        found = self._learner.archive()
        if found is None:
            raise RuntimeError("this method keeps no archive: expected novelty, map-elites or cma-mae")
        cells, elites = found
        return Archive(
            np.array([genome for genome, _, _ in elites], dtype=np.float32).reshape(len(elites), self._size),
            np.array([fitness for _, fitness, _ in elites]),
            np.array([measures for _, _, measures in elites]).reshape(len(elites), self._measures or 0),
            len(elites) / cells,
        )

    @property
    def champion(self) -> Genomes:
        """The genome that the search would hand over now."""
        champion: Genomes | None = self._learner.champion()
        if champion is None:
            raise RuntimeError("there is no champion yet: expected a tell first")
        return champion

    @property
    def trials(self) -> int:
        """What the search has spent, specialists included."""
        return self._learner.trials()

    def _advance(self) -> None:
        batch = self._learner.ask()
        self.done = batch is None
        """Whether the budget or the generations are used up."""
        genomes, trials = batch or ([], [])
        repeats: Counter[tuple[int, int]] = Counter()
        rows: dict[tuple[int, int], int] = {}
        cells = []
        for genome, instance, _ in trials:
            cells.append(rows.setdefault((genome, repeats[genome, instance]), len(rows)))
            repeats[genome, instance] += 1
        self._genomes: Genomes = np.array([genomes[genome] for genome, _ in rows], dtype=np.float32)
        self._cells = (np.array(cells, dtype=np.intp), np.array([trial[1] for trial in trials], dtype=np.intp))
        self.needed: NDArray[np.bool_] = np.zeros((len(rows), self.instances), dtype=np.bool_)
        """Which scores the next `tell` reads. Specialists, for one, need only their own instance."""
        self.needed[self._cells] = True
        self.seeds: NDArray[np.uint64] = np.zeros(self.needed.shape, dtype=np.uint64)
        """For each needed score, the seed of its noise. Genomes that are to be compared get the same one."""
        self.seeds[self._cells] = np.array([trial[2] for trial in trials], dtype=np.uint64)


def evolve(
    fitness: Callable[[Genomes, int], ArrayLike] | Callable[[Genomes, int, int], ArrayLike],
    genome_size: int,
    instances: int = 1,
    *,
    budget: int,
    method: str = "auto",
    seed: int = 0,
    **settings: Any,
) -> Genomes:
    """Runs a `Search` to its end and returns its champion.

    `fitness(genomes, instance)` maps `[n, genome_size]` to `[n]`. A noisy one should be `fitness(genomes, instance,
    seed)`, and give all of those genomes the same noise. For infusion pass `infuse=[3]`, "hardest" or "all". To
    tell measures too, use a `Search`.
    """
    search = Search(method, genome_size, instances, seed, budget=budget, **settings)
    score: Callable[..., ArrayLike] = fitness
    is_seeded = _inputs.takes_a_seed(fitness)
    while not search.done:
        genomes, scores = search.ask(), np.zeros(search.needed.shape)
        calls: dict[tuple[int, ...], list[int]] = {}
        for instance, row in np.argwhere(search.needed.T).tolist():
            arguments = (instance, int(search.seeds[row, instance])) if is_seeded else (instance,)
            calls.setdefault(arguments, []).append(row)
        for call, rows in calls.items():
            column = np.asarray(score(genomes[rows], *call), dtype=np.float64)
            if column.shape != (len(rows),):
                raise ValueError(f"expected fitness to return shape [{len(rows)}], not {list(column.shape)}")
            scores[rows, call[0]] = column
        search.tell(scores)
    return search.champion
