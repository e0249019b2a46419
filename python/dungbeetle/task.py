"""Scores batches of genomes in the simulator."""

import os
from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _native
from ._inputs import Experiment

Scores = NDArray[np.float64]


class Task:
    """An experiment's world, robot, instances and fitness.

    `settings` maps dotted keys to values, as `--set` does. `threads`, all cores by default, changes no score.
    """

    def __init__(
        self, experiment: Experiment, settings: Mapping[str, Any] | None = None, *, threads: int | None = None
    ):
        self.__setstate__((_inputs.resolve(experiment, settings), threads))

    def __getstate__(self) -> tuple[str, int | None]:
        return self._resolved, self._threads

    def __setstate__(self, state: tuple[str, int | None]) -> None:
        self._resolved, threads = state
        self._threads = None if threads is None else _inputs.whole("threads", threads, 1, 4096)
        self._native = _native.Task(self._resolved)
        self._instances = self._native.instances()
        self.steps = 0
        """The control steps that `evaluate` has simulated so far."""

    @property
    def genome_size(self) -> int:
        """The number of weights. A weight of 0 is an absent connection."""
        return self._native.genome_size()

    @property
    def instances(self) -> list[str]:
        """The training instances' names, in the order of `evaluate`'s columns."""
        return [name for name, split in self._instances if split == "train"]

    @property
    def test_instances(self) -> list[str]:
        return [name for name, split in self._instances if split == "test"]

    @property
    def measures(self) -> list[str]:
        """The formulas of `episode.measures`."""
        return self._native.measures()

    def load(self, champion: str | os.PathLike[str], *, elite: int | None = None) -> NDArray[np.float32]:
        """The genome in a `champion.json`, whose network must be of this task's design.

        With `elite`, it is the genome of that number in the `archive.csv` of a run's folder.
        """
        number = None if elite is None else _inputs.whole("elite", elite, 0)
        return np.array(self._native.champion_weights(os.fspath(champion), number), dtype=np.float32)

    @overload
    def evaluate(
        self,
        genomes: ArrayLike,
        trials: int = 1,
        seed: int = 0,
        *,
        split: str = "train",
        measures: Literal[False] = False,
    ) -> Scores: ...

    @overload
    def evaluate(
        self, genomes: ArrayLike, trials: int = 1, seed: int = 0, *, split: str = "train", measures: Literal[True]
    ) -> tuple[Scores, Scores]: ...

    def evaluate(
        self, genomes: ArrayLike, trials: int = 1, seed: int = 0, *, split: str = "train", measures: bool = False
    ) -> Scores | tuple[Scores, Scores]:
        """Maps `[n, genome_size]` to `[n, instances]`: each genome's mean over `trials` on each instance of a split.

        Every genome meets the same noise, that of `dungbeetle eval` with the same seed. With `measures=True`
        it also returns `[n, instances, measures]`.
        """
        weights = _inputs.finite("genomes", genomes, (None, self.genome_size))
        instances = self._indices(split)
        trials, seed = _inputs.whole("trials", trials, 1, 2**32 - 1), _inputs.whole("seed", seed, 0)
        fitness, measured, steps = self._native.score(weights.ravel(), instances, trials, seed, self._threads or 0)
        self.steps += steps
        scores = fitness.reshape(len(weights), len(instances))
        return (scores, measured.reshape(*scores.shape, len(self.measures))) if measures else scores

    def _indices(self, split: str) -> list[int]:
        indices = [index for index, (_, own) in enumerate(self._instances) if own == split]
        if not indices:
            raise ValueError(f"expected a split that this task has, such as 'train', not {split!r}")
        return indices
