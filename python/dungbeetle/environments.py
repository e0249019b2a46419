"""Gymnasium environments for the presets, and for any experiment.

An observation is the readings that the experiment's controller reads, each 0 for nothing and 1 for the strongest
signal. An action is the left and the right wheel's speed, from -1 to 1. An episode's rewards add up to its fitness.
"""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _native
from ._inputs import Experiment
from .task import Task

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class Robots:
    """What the single and the vector environment share."""

    def __init__(self, task: Task, count: int, split: str, render_mode: str | None):
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"expected render_mode None or 'rgb_array', not {render_mode!r}")
        self.count = _inputs.whole("num_envs", count, 1, 1_000_000)
        self.arena = _native.Arena(task._native, self.count, task._indices(split))
        self.names = np.array([name for name, _ in task._instances], dtype=object)
        limits = np.array(self.arena.observation_limits(), dtype=np.float32)
        self.observation_space = Box(-limits, limits)
        self.action_space = Box(-1, 1, (2,), np.float32)
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 1000 / task._native.episode()[1]}
        self.started = np.zeros(self.count, dtype=np.bool_)

    def reset(self, seeds: Mapping[int, int | None], options: Info, random: np.random.Generator) -> None:
        """Takes a seed for each robot to reset. One that gets `None` goes on to its last seed's next episode."""
        if unknown := options.keys() - {"instance"}:
            raise ValueError(f"expected the option 'instance', not {sorted(unknown, key=str)[0]!r}")
        name = options.get("instance")
        if name is not None and str(name) not in self.names:
            raise ValueError(f"expected the name of an instance, such as {self.names[0]!r}, not {name!r}")

        def checked(robot: int, seed: int | None) -> int | None:
            if seed is not None:
                return _inputs.whole("seed", seed, 0)
            return None if self.started[robot] else int(random.integers(2**63))

        instance = None if name is None else self.names.tolist().index(str(name))
        self.arena.reset([(robot, checked(robot, seed)) for robot, seed in seeds.items()], instance)
        self.started[list(seeds)] = True

    def step(self, actions: Floats, autoreset: bool = False) -> tuple[NDArray[np.float64], Flags, Flags]:
        if not self.started.all():
            raise gymnasium.error.ResetNeeded("expected reset before step")
        return self.arena.step(actions.ravel(), autoreset)

    def instances(self) -> NDArray[Any]:
        return self.names[self.arena.instances()]

    def observations(self) -> Floats:
        return self.arena.observations().reshape(self.count, *self.observation_space.shape)

    def picture(self, robot: int) -> NDArray[np.uint8]:
        (height, width), pixels = self.arena.render(robot)
        return pixels.reshape(height, width, 3)


class Copyable(EzPickle):
    """A deep copy goes on from the same moment, while a pickle comes back as if newly made."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return twin


def as_task(experiment: Experiment | Task, settings: Mapping[str, Any] | None) -> Task:
    if not isinstance(experiment, Task):
        return Task(experiment, settings)
    if settings:
        raise ValueError("expected settings to be given to the Task itself")
    return experiment


class RobotEnv(gymnasium.Env[Floats, Floats], Copyable):
    """One robot. `reset` draws an instance of `split`, or takes `options={"instance": name}`."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(
        self,
        experiment: Experiment | Task,
        settings: Mapping[str, Any] | None = None,
        split: str = "train",
        render_mode: str | None = None,
    ):
        task = as_task(experiment, settings)
        EzPickle.__init__(self, task, None, split, render_mode)
        self._robots = Robots(task, 1, split, render_mode)
        self.observation_names = self._robots.arena.observation_names()
        self.observation_space, self.action_space = self._robots.observation_space, self._robots.action_space
        self.metadata, self.render_mode = self._robots.metadata, render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._robots.reset({0: seed}, options or {}, self.np_random)
        return self._robots.observations()[0], {"instance": self._robots.instances()[0]}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        rewards, terminated, truncated = self._robots.step(_inputs.finite("action", action, (2,)))
        return self._robots.observations()[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), {}

    def render(self) -> Any:
        return self._robots.picture(0) if self.render_mode else None
