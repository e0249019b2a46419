"""Many robots as one Gymnasium vector environment. It behaves as a `SyncVectorEnv` of single ones would."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _inputs
from ._inputs import Experiment
from .environments import Copyable, Flags, Floats, Info, Robots, as_task
from .task import Task


class RobotVectorEnv(VectorEnv[Floats, Floats, NDArray[Any]], Copyable):
    """Robot `k` gets `seed + k`. By default it restarts on the step after its last."""

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        experiment: Experiment | Task,
        num_envs: int = 1,
        settings: Mapping[str, Any] | None = None,
        split: str = "train",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ):
        task = as_task(experiment, settings)
        EzPickle.__init__(self, task, num_envs, None, split, render_mode, autoreset_mode)
        self._robots = robots = Robots(task, num_envs, split, render_mode)
        self._ended = np.zeros(num_envs, dtype=np.bool_)
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**robots.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = robots.observation_space
        self.single_action_space = robots.action_space
        self.observation_space = batch_space(robots.observation_space, num_envs)
        self.action_space = batch_space(robots.action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """`options` may have an `instance`, and a `reset_mask` that marks the robots to reset."""
        options = dict(options or {})
        chosen = np.array(options.pop("reset_mask", np.ones(self.num_envs, dtype=np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"expected a reset_mask of {self.num_envs} booleans")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else seed
        if len(seeds) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} seeds, not {len(seeds)}")
        self._robots.reset({robot: seeds[robot] for robot in np.flatnonzero(chosen).tolist()}, options, self.np_random)
        self._ended = self._ended & ~chosen
        return self._robots.observations(), self._info_of_starts(chosen)

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            raise gymnasium.error.ResetNeeded("expected a reset of each robot whose episode has ended")
        checked = _inputs.finite("actions", actions, (self.num_envs, 2))
        rewards, terminated, truncated = self._robots.step(checked, self.autoreset_mode == AutoresetMode.NEXT_STEP)
        info = self._info_of_starts(self._ended)
        self._ended = terminated | truncated
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            info = self._restart_at_once(self._ended)
        return self._robots.observations(), rewards, terminated, truncated, info

    def render(self) -> Any:
        return tuple(map(self._robots.picture, range(self.num_envs))) if self.render_mode else None

    def _restart_at_once(self, ended: Flags) -> Info:
        observations = self._robots.observations()
        final = np.full(self.num_envs, None, dtype=object)
        for robot in np.flatnonzero(ended):
            final[robot] = observations[robot]
        _, starts = self.reset(options={"reset_mask": ended})
        return {"final_obs": final, "_final_obs": ended.copy(), "final_info": {}, "_final_info": ended.copy(), **starts}

    def _info_of_starts(self, started: Flags) -> Info:
        if not started.any():
            return {}
        names = self._robots.instances()
        names[~started] = None
        return {"instance": names, "_instance": started.copy()}
