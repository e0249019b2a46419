"""Genetic programming with usage crossover, over your own conditions and actions."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _inputs, _native

Conditions = Mapping[str, Callable[[Any], object]]


def _vocabulary(conditions: Conditions, actions: Sequence[str]) -> tuple[list[str], list[str]]:
    names = [*conditions, *actions, "prog3"]
    if len(conditions) > 32 or not 1 <= len(actions) <= 10_000 or isinstance(actions, str):
        raise ValueError("expected at most 32 conditions, and a list of 1 to 10,000 actions")
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[^\s();]+", name) for name in names):
        raise ValueError("expected different names, other than 'prog3', without spaces, brackets or semicolons")
    return list(conditions), list(actions)


class Program:
    """A tree such as `(wall-ahead turn (prog3 step step turn))`. Call it with a state to get the next action's name."""

    def __init__(self, text: str, conditions: Conditions, actions: Sequence[str]):
        self.text, self._conditions, self._actions = text, dict(conditions), actions
        self._agent = _native.Agent(text, _vocabulary(conditions, actions))

    def __call__(self, state: Any) -> str:
        return self._agent.step(sum(1 << bit for bit, holds in enumerate(self._conditions.values()) if holds(state)))

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.text, self._conditions, self._actions)

    def reset(self) -> None:
        """Forgets where in a `prog3` it is, for a new episode."""
        self._agent.reset()

    @property
    def usage(self) -> NDArray[np.uint32]:
        """How often each node has run, in the order of the text."""
        return self._agent.usage()


def evolve_program(
    episode: Callable[[Program, int], float],
    conditions: Conditions,
    actions: Sequence[str],
    instances: int = 1,
    *,
    budget: int = 1600,
    method: str = "auto",
    seed: int = 0,
    **settings: Any,
) -> Program:
    """Learns a program in `budget` calls of `episode(program, instance)`, which returns a fitness to maximise.

    `conditions` maps names to tests of a state. `method` and `settings` are the keys of an experiment's `[search]`
    section: `method="gp", crossover="h1"` is the paper's loop.
    """
    keys = _inputs.to_json({"method": method, "budget": budget, **settings})
    instances, seed = _inputs.whole("instances", instances, 1, 100_000), _inputs.whole("seed", seed, 0)
    learner = _native.Learner.of_programs(keys, _vocabulary(conditions, actions), instances, seed)
    while (batch := learner.ask()) is not None:
        texts, trials = batch
        programs = [Program(texts[genome], conditions, actions) for genome, _, _ in trials]
        scores = [float(episode(program, trial[1])) for program, trial in zip(programs, trials, strict=True)]
        if any(map(math.isnan, scores)):
            raise ValueError("expected episode to return a number, not NaN. A failure can score -inf")
        learner.tell(scores, [program.usage.tolist() for program in programs], [])
    return Program(learner.champion(), conditions, actions)
