"""Tells Gymnasium of the environments. Each is imported only when it is made."""

from typing import Any

import gymnasium

PRESETS = {
    "BoxPushing": "box-pushing",
    "ObstacleAvoidance": "obstacle-avoidance",
    "LightPushing": "light-pushing",
    "Maze": "maze",
    "HardMaze": "hard-maze",
    "LoopingMaze": "looping-maze",
    "Homing": "homing",
    "TMaze": "t-maze",
    "LineFollowing": "line-following",
}


def register() -> None:
    """`dungbeetle/BoxPushing-v0` and so on, and `dungbeetle/Experiment-v0`, which takes `experiment=`."""
    # The native vector environment needs Gymnasium 1.1. An older one steps single environments in turn.
    is_native = hasattr(gymnasium.vector, "AutoresetMode")
    vector: dict[str, Any] = {"vector_entry_point": "dungbeetle.vector:RobotVectorEnv"} if is_native else {}
    for name, keywords in [("Experiment", {}), *((name, {"experiment": preset}) for name, preset in PRESETS.items())]:
        gymnasium.register(f"dungbeetle/{name}-v0", "dungbeetle.environments:RobotEnv", kwargs=keywords, **vector)
