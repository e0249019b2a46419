"""Balances Gymnasium's CartPole from easy and hard starts, with and without infusion. Needs `pip install gymnasium`."""

from typing import Any

import dungbeetle
import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleVectorEnv
from numpy.typing import NDArray

STEPS = 200
# The cart's place and speed, and the pole's angle and spin. In the last, all of them lead off the track.
STARTS = [(0.0, 0.0, 0.01, 0.0), (0.5, 0.0, -0.03, 0.0), (-0.5, 0.1, 0.03, 0.0), (1.3, 0.4, 0.1, 0.3)]


def steps_upright(genomes: NDArray[np.float32], instance: int) -> NDArray[np.float64]:
    carts: Any = CartPoleVectorEnv(len(genomes))
    carts.reset(seed=0)
    states = np.tile(STARTS[instance], (len(genomes), 1))
    carts.state = states.T.copy()
    upright, steps = np.ones(len(genomes), dtype=np.bool_), np.zeros(len(genomes))
    while upright.any() and steps.max() < STEPS:
        states, _, fell, _, _ = carts.step(((genomes * states).sum(axis=1) > 0).astype(np.int64))
        upright &= ~fell
        steps += upright
    return steps


for infuse in ([], [3]):
    settings: dict[str, Any] = {"method": "ga", "population": 20, "noisy": False, "infuse": infuse}
    champions = [
        dungbeetle.evolve(steps_upright, 4, len(STARTS), budget=800, seed=seed, **settings) for seed in range(3)
    ]
    means = [round(steps_upright(np.array(champions), start).mean()) for start in range(len(STARTS))]
    print(f"infuse={infuse}: mean steps upright from each start {means}")
