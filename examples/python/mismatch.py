"""A robot differs from its model. Is it better to go on learning from the simulator's champion?

python mismatch.py [SEEDS]     (needs `pip install scipy`)
"""

import sys
import warnings
from tempfile import TemporaryDirectory

import dungbeetle
import numpy as np
from scipy.stats import ttest_rel

SEEDS = int(sys.argv[1]) if sys.argv[1:] else 30
FAULTS = {
    "variation.wheel_bias": 0.08,
    "variation.ir_gains": [0.7, 1.2, 0.6, 0.8, 1.3, 0.7, 1.0, 1.0],
    "variation.dead_ir": [1],
}


# The arm that is left unchanged is meant not to evolve.
warnings.filterwarnings("ignore", ".*nothing evolved")


def scores(task: str, steps: int, episodes: int, seed: int, folder: str) -> dict[str, float]:
    """Each seed evolves its own champion, so that no finding rests on one program."""
    champion = dungbeetle.run(task, {"study.trials": 20}, seed=seed, out=f"{folder}/model")
    infused = {"search.infuse_files": [champion.folder / "champion.json"]}
    arms: dict[str, dict[str, object]] = {
        # This pays only for the six episodes that an infused program always gets.
        "unchanged": {**infused, "search.budget": 6 * steps},
        "paper": {"search.method": "gp", "search.budget": episodes * steps},
        "infused-tenth": {**infused, "search.budget": episodes // 10 * steps},
        "fresh-tenth": {"search.budget": episodes // 10 * steps},
    }
    results = {"model": champion} | {
        name: dungbeetle.run(task, {**FAULTS, **settings, "study.trials": 20}, seed=seed, out=f"{folder}/{name}")
        for name, settings in arms.items()
    }
    return {name: result.summary["arms"][0]["test"]["mean"] for name, result in results.items()}


# The steps of an episode, and the episodes of the paper's 20 generations.
for task, steps, episodes in [("light-pushing", 60, 1640), ("obstacle-avoidance", 50, 2050)]:
    with TemporaryDirectory() as folder:
        runs = [scores(task, steps, episodes, seed, f"{folder}/{seed}") for seed in range(SEEDS)]
    ours = [run["infused-tenth"] for run in runs]
    print(f"{task}: infused-tenth {np.mean(ours):.1f}")
    for name in ["model", "unchanged", "paper", "fresh-tenth"]:
        theirs = [run[name] for run in runs]
        low, high = ttest_rel(ours, theirs).confidence_interval()
        print(f"  {name:12} {np.mean(theirs):.1f}, against which {(low + high) / 2:+.1f} [{low:+.1f}, {high:+.1f}]")
