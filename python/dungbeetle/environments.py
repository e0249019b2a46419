"""Gymnasium environments for the presets, and for any experiment.

An observation is the readings that the experiment's controller reads, each 0 for nothing and 1 for the strongest
signal. An action is the left and the right wheel's speed, from -1 to 1. An episode's rewards add up to its fitness.
"""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _native
from ._inputs import Experiment
from .task import Task

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]

PRESETS = {
    "BoxPushing": "box-pushing",
    "ObstacleAvoidance": "obstacle-avoidance",
    "LightPushing": "light-pushing",
    "Maze": "maze",
}


class _Robots:
    """What the single and the vector environment share."""

    def __init__(self, task: Task, count: int, split: str, render_mode: str | None):
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"expected render_mode None or 'rgb_array', not {render_mode!r}")
        self.count = _inputs.whole("num_envs", count, 1, 1_000_000)
        self.arena = _native.Arena(task._native, self.count)
        self.names = [name for name, _ in task._instances]
        self.pool = task._indices(split)
        self.observation_space = Box(-1, 1, (len(self.arena.observation_names()),), np.float32)
        self.action_space = Box(-1, 1, (2,), np.float32)
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 1000 / task._native.episode()[1]}
        self.started = False

    def reset(self, seeds: list[int], options: Info | None) -> None:
        name = (options or {}).get("instance")
        if name is not None and str(name) not in self.names:
            raise ValueError(f"expected the name of an instance, such as {self.names[0]!r}, not {name!r}")
        self.arena.reset(seeds, self.pool if name is None else [self.names.index(str(name))])
        self.started = True

    def step(self, actions: Floats) -> tuple[NDArray[np.float64], Flags, Flags]:
        if not self.started:
            raise gymnasium.error.ResetNeeded("expected reset before step")
        return self.arena.step(actions.ravel())

    def observations(self) -> Floats:
        return self.arena.observations().reshape(self.count, *self.observation_space.shape)

    def picture(self, robot: int) -> NDArray[np.uint8]:
        (height, width), pixels = self.arena.render(robot)
        return pixels.reshape(height, width, 3)


def _task(experiment: Experiment | Task, settings: Mapping[str, Any] | None) -> Task:
    if not isinstance(experiment, Task):
        return Task(experiment, settings)
    if settings:
        raise ValueError("expected settings to be given to the Task itself")
    return experiment


class RobotEnv(gymnasium.Env[Floats, Floats], EzPickle):
    """One robot. `reset` draws an instance of `split`, or takes `options={"instance": name}`."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(
        self,
        experiment: Experiment | Task,
        settings: Mapping[str, Any] | None = None,
        split: str = "train",
        render_mode: str | None = None,
    ):
        task = _task(experiment, settings)
        EzPickle.__init__(self, task, None, split, render_mode)
        self._robots = _Robots(task, 1, split, render_mode)
        self.observation_names = self._robots.arena.observation_names()
        self.observation_space, self.action_space = self._robots.observation_space, self._robots.action_space
        self.metadata, self.render_mode = self._robots.metadata, render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._robots.reset([int(self.np_random.integers(2**63)) if seed is None else seed], options)
        return self._robots.observations()[0], {"instance": self._robots.names[self._robots.arena.instances()[0]]}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        rewards, terminated, truncated = self._robots.step(_inputs.finite("action", action, (2,)))
        return self._robots.observations()[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), {}

    def render(self) -> Any:
        return self._robots.picture(0) if self.render_mode else None


class RobotVectorEnv(VectorEnv[Floats, Floats, NDArray[Any]], EzPickle):
    """Many robots at once. Robot `k` gets `seed + k`, and restarts on the step after its last."""

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        experiment: Experiment | Task,
        num_envs: int = 1,
        settings: Mapping[str, Any] | None = None,
        split: str = "train",
        render_mode: str | None = None,
    ):
        task = _task(experiment, settings)
        EzPickle.__init__(self, task, num_envs, None, split, render_mode)
        self._robots = robots = _Robots(task, num_envs, split, render_mode)
        self.num_envs, self.render_mode, self.metadata = num_envs, render_mode, {**self.metadata, **robots.metadata}
        self.single_observation_space, self.single_action_space = robots.observation_space, robots.action_space
        self.observation_space = batch_space(robots.observation_space, num_envs)
        self.action_space = batch_space(robots.action_space, num_envs)

    def reset(self, *, seed: int | list[int] | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        if isinstance(seed, list) and len(seed) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} seeds, not {len(seed)}")
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        first = int(self.np_random.integers(2**63)) if seed is None else seed
        self._robots.reset(first if isinstance(first, list) else list(range(first, first + self.num_envs)), options)
        names = np.array(self._robots.names, dtype=object)[self._robots.arena.instances()]
        return self._robots.observations(), {"instance": names, "_instance": np.ones(self.num_envs, dtype=np.bool_)}

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        rewards, terminated, truncated = self._robots.step(_inputs.finite("actions", actions, (self.num_envs, 2)))
        return self._robots.observations(), rewards, terminated, truncated, {}

    def render(self) -> Any:
        return tuple(map(self._robots.picture, range(self.num_envs))) if self.render_mode else None


def register() -> None:
    """`dungbeetle/BoxPushing-v0` and so on, and `dungbeetle/Experiment-v0`, which takes `experiment=`."""
    for name, keywords in [("Experiment", {}), *((name, {"experiment": preset}) for name, preset in PRESETS.items())]:
        gymnasium.register(
            f"dungbeetle/{name}-v0",
            entry_point=f"{__name__}:RobotEnv",
            vector_entry_point=f"{__name__}:RobotVectorEnv",
            kwargs=keywords,
        )
