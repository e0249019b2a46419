"""Runs the searches on the tasks of examples/suite, and prints the tables of docs/searches.md.

Usage: python benchmarks/search_suite.py [rivals] [ablation] [small_effects] [infusion] [sizes]
It keeps its studies in runs/suite, and resumes them. It needs SciPy.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dungbeetle
import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

SUITE = Path(__file__).parents[1] / "examples/suite"
TASKS = [*sorted(SUITE.glob("tuning/*.toml")), *sorted(SUITE.glob("reporting/*.toml"))]
SEEDS = range(100, 120)
MORE_SEEDS = range(200, 300)
SIGNIFICANCE = 0.05
# What did best on the tuning tasks, where that is not the default.
RIVALS: dict[str, dict[str, Any]] = {
    "ga": {},
    "cma-es": {"search.sigma": 0.3, "search.population": 32},
    "open-es": {"search.sigma": 0.05, "search.learning_rate": 0.015, "search.population": 16},
    "novelty": {},
    "map-elites": {},
    "cma-mae": {},
    "neat": {},
}
ABLATIONS: dict[str, dict[str, Any]] = {
    "several strategies": {"search.starters": 1},
    **{name: {"search.without": [name]} for name in ["hard-instances", "exploration", "behaviour", "newcomers"]},
}


@dataclass
class Runs:
    """One arm's champions on the training instances."""

    fitness: NDArray[np.float64]
    success: float | None
    steps: float

    def __str__(self) -> str:
        return f"{self.fitness.mean():.4g}" + ("" if self.success is None else f" ({self.success:.0%})")

    def against(self, other: "Runs") -> str:
        """The verdict of one test with no correction, which calls more differences clear than a study would."""
        test = mannwhitneyu(self.fitness, other.fitness)
        if not test.pvalue < SIGNIFICANCE:
            return "level"
        return "better" if test.statistic > len(self.fitness) * len(other.fitness) / 2 else "worse"


def runs(task: Path, name: str, settings: dict[str, Any], seeds: range = SEEDS) -> Runs:
    folder = Path("runs/suite", task.stem, name)
    result = dungbeetle.run(task, {**settings, "study.trials": 20}, seed=seeds.start, seeds=len(seeds), out=folder)
    in_training = result["split"] == "train"
    fitness = [result["fitness"][in_training & (result["seed"] == seed)].mean() for seed in np.unique(result["seed"])]
    arm = result.summary["arms"][0]
    return Runs(np.array(fitness), arm["train"]["success"], arm["steps"])


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def rivals() -> None:
    heading("Task", "`auto`", "On half the steps", *(f"`{rival}`" for rival in RIVALS))
    for task in TASKS:
        auto = runs(task, "auto", {})
        half = runs(task, "half", {"search.budget": int(round(auto.steps, -6)) // 2})
        others = [runs(task, rival, {"search.method": rival, **keys}) for rival, keys in RIVALS.items()]
        best = max(others, key=lambda rival: rival.fitness.mean())
        cells = [f"**{rival}**" if rival is best else rival for rival in others]
        row(task.stem, f"{auto}, {auto.against(best)}", f"{half}, {half.against(best)}", *cells)


def ablation() -> None:
    heading("Task", "`auto`", *(f"Without {name}" for name in ABLATIONS))
    for task in TASKS:
        auto = runs(task, "auto", {})
        cells = []
        for name, settings in ABLATIONS.items():
            try:
                ablated = runs(task, f"without {name}", settings)
                cells.append(f"{ablated}, {ablated.against(auto)}")
            except ValueError as refusal:
                if "no effect" not in str(refusal):
                    raise
                cells.append("-")
        row(task.stem, auto, *cells)


def small_effects() -> None:
    """The ingredients that 20 seeds cannot judge, each on new seeds of the task where it seemed to matter most."""
    heading("Task", "Ingredient", "`auto`", "Without it")
    for name, task in [("several strategies", "box-pushing"), ("hard-instances", "box-pushing"), ("behaviour", "cup")]:
        path = SUITE / f"tuning/{task}.toml"
        auto = runs(path, "auto on more seeds", {}, MORE_SEEDS)
        ablated = runs(path, f"without {name} on more seeds", ABLATIONS[name], MORE_SEEDS)
        row(task, name, auto, f"{ablated}, {ablated.against(auto)}")


def infusion() -> None:
    heading("Method", "Alone", "With a specialist for start 5")
    task = SUITE / "tuning/box-pushing.toml"
    for method in ["auto", "novelty", "map-elites", "cma-mae", "neat"]:
        alone = runs(task, method, {} if method == "auto" else {"search.method": method})
        infused = runs(task, f"{method} infused", {"search.method": method, "search.infuse": ["5"]})
        row(f"`{method}`", alone, f"{infused}, {infused.against(alone)}")


def sizes() -> None:
    counts = [2, 4, 8, 16, 32, 64]
    heading("Hidden nodes", *map(str, counts))
    task = SUITE / "tuning/box-pushing.toml"
    networks = {
        "paper": {},
        "default": {"controller.activation": "tanh", "controller.mirror": "with-side", "controller.slope": 3},
    }
    for name, keys in networks.items():
        row(name, *(runs(task, f"{name} {count}", {**keys, "controller.hidden": count}) for count in counts))


if __name__ == "__main__":
    sections = {section.__name__: section for section in [rivals, ablation, small_effects, infusion, sizes]}
    for name in sys.argv[1:] or sections:
        sections[name]()
