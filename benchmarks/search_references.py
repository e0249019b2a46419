"""Compares MAP-Elites and CMA-MAE with pyribs, and NEAT with neat-python, at equal evaluations.

Usage: python benchmarks/search_references.py [archives] [neat]
The references evaluate through `Task`, so both sides have the same simulator. It needs ribs, neat-python and SciPy.
"""

import graphlib
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import dungbeetle
import neat
import numpy as np
from numpy.typing import NDArray
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, IsoLineEmitter
from ribs.schedulers import Scheduler
from scipy.stats import mannwhitneyu
from search_suite import SUITE, heading, row

SEEDS = 10
ARCHIVE_EVALUATIONS = 32_000
MIN_FITNESS = -1400
RANGES = [(0, 1000), (0, 1000)]
NEAT_POPULATION = 150
NEAT_GENERATIONS = 100
NEAT_NODES = 32
# A feed-forward cascade with an output for each wheel, whose genes `embedded` lays out.
CASCADE = {"cascade": True, "hidden": NEAT_NODES, "recurrent": False, "mirror": False, "activation": "tanh"}


def comparison(ours: list[float], theirs: list[float]) -> list[str]:
    return [f"{np.mean(ours):.4g}", f"{np.mean(theirs):.4g}", f"{mannwhitneyu(ours, theirs).pvalue:.2f}"]


def run_ours(task: Path | str, settings: dict[str, Any], seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        result = dungbeetle.run(task, {**settings, "search.budget": False}, seed=seed, out=folder)
    arm: dict[str, Any] = result.summary["arms"][0]
    return arm


def pyribs(task: dungbeetle.Task, method: str, seed: int) -> tuple[float, float]:
    """The coverage and the QD score that pyribs reaches with our default parameters."""
    grid = {"solution_dim": task.genome_size, "dims": [50, 50], "ranges": RANGES, "seed": seed}
    result = GridArchive(**grid, qd_score_offset=MIN_FITNESS)
    if method == "map-elites":
        first = np.random.default_rng(seed).normal(scale=0.5, size=(64, task.genome_size))
        emitter = IsoLineEmitter(
            result, iso_sigma=0.2, line_sigma=0.2, initial_solutions=first, batch_size=64, seed=seed
        )
        scheduler = Scheduler(result, [emitter])
    else:
        soft = GridArchive(**grid, learning_rate=0.3, threshold_min=MIN_FITNESS)
        options = {"sigma0": 0.25, "ranker": "imp", "selection_rule": "mu", "restart_rule": "basic", "batch_size": 16}
        start = np.zeros(task.genome_size)
        emitters = [EvolutionStrategyEmitter(soft, x0=start, seed=5 * seed + index, **options) for index in range(5)]
        scheduler = Scheduler(soft, emitters, result_archive=result)
    evaluations = 0
    while evaluations < ARCHIVE_EVALUATIONS:
        scores, measures = task.evaluate(scheduler.ask(), measures=True)
        scheduler.tell(scores[:, 0], measures[:, 0])
        evaluations += len(scores)
    return float(result.stats.coverage), float(result.stats.qd_score)


def archives() -> None:
    heading("Task", "Method", "Coverage", "pyribs", "p", "QD score", "pyribs", "p")
    for name in ["maze", "hard-maze"]:
        for method, generation in [("map-elites", 64), ("cma-mae", 80)]:
            settings = {
                "search.method": method,
                "search.generations": ARCHIVE_EVALUATIONS // generation - 1,
                "search.archive": {"ranges": RANGES, "min_fitness": MIN_FITNESS},
            }
            ours = [run_ours(name, settings, seed) for seed in range(SEEDS)]
            coverages, scores = zip(
                *(pyribs(dungbeetle.Task(name), method, seed) for seed in range(SEEDS)), strict=True
            )
            row(
                name,
                f"`{method}`",
                *comparison([arm["coverage"] for arm in ours], list(coverages)),
                *comparison([arm["qd_score"] for arm in ours], list(scores)),
            )


def neat_config(inputs: int) -> Any:
    """The rates of neat-python's own examples."""
    genome: dict[str, object] = {
        "num_inputs": inputs,
        "num_hidden": 0,
        "num_outputs": 2,
        "feed_forward": True,
        "initial_connection": "full_direct",
        "compatibility_disjoint_coefficient": 1.0,
        "compatibility_weight_coefficient": 0.5,
        "conn_add_prob": 0.5,
        "conn_delete_prob": 0.5,
        "node_add_prob": 0.2,
        "node_delete_prob": 0.2,
        "single_structural_mutation": False,
        "structural_mutation_surer": "default",
        "enabled_default": True,
        "enabled_mutate_rate": 0.01,
        "enabled_rate_to_true_add": 0,
        "enabled_rate_to_false_add": 0,
    }
    for name, only in [("activation", "tanh"), ("aggregation", "sum")]:
        genome |= {f"{name}_default": only, f"{name}_options": only, f"{name}_mutate_rate": 0}
    keys = [
        "init_mean",
        "init_stdev",
        "mutate_power",
        "mutate_rate",
        "replace_rate",
        "min_value",
        "max_value",
        "init_type",
    ]
    rates: dict[str, list[float]] = {
        "weight": [0, 1, 0.5, 0.8, 0.1],
        "bias": [0, 1, 0.5, 0.7, 0.1],
        "response": [1, 0, 0, 0, 0],
    }
    for name, values in rates.items():
        genome |= {f"{name}_{key}": value for key, value in zip(keys, [*values, -30, 30, "gaussian"], strict=True)}
    sections: dict[str, dict[str, object]] = {
        "NEAT": {
            "fitness_criterion": "max",
            "fitness_threshold": 0,
            "no_fitness_termination": True,
            "pop_size": NEAT_POPULATION,
            "reset_on_extinction": True,
        },
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
        "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2},
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }
    lines = [
        f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items()) for name, keys in sections.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "neat.ini")
        path.write_text("".join(lines))
        return neat.Config(
            neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation, path
        )


def embedded(genome: Any, inputs: int) -> NDArray[np.float32]:
    """A neat-python genome as the weights of a cascade. It numbers inputs from -1 down, and outputs 0 and 1."""
    links = {ends: link.weight for ends, link in genome.connections.items() if link.enabled and ends[0] not in (0, 1)}
    hidden = [node for node in genome.nodes if node > 1]
    sources = {node: [source for source, target in links if target == node and source > 1] for node in hidden}
    order = list(graphlib.TopologicalSorter(sources).static_order())
    columns = {-1 - index: index for index in range(inputs)} | {node: inputs + k for k, node in enumerate(order)}
    rows = [np.zeros(inputs + min(node, NEAT_NODES) + 1, dtype=np.float32) for node in range(NEAT_NODES + 2)]
    row_of = dict(zip([*order, 0, 1], [*rows[: len(order)], *rows[-2:]], strict=True))
    for node, weights in row_of.items():
        weights[-1] = genome.nodes[node].bias
    for (source, target), weight in links.items():
        row_of[target][columns[source]] = weight
    return np.concatenate(rows)


def neat_python(task: dungbeetle.Task, seed: int) -> float:
    """The fitness of neat-python's champion on fresh noise. It is chosen from each generation's best, at no cost."""
    random.seed(seed)
    inputs = (task.genome_size - NEAT_NODES * (NEAT_NODES + 5) // 2 - 2) // (NEAT_NODES + 2)
    generations = []

    def evaluate(members: list[tuple[int, Any]], _: object) -> None:
        weights = np.array([embedded(genome, inputs) for _, genome in members])
        scores = task.evaluate(weights, seed=random.getrandbits(32)).mean(axis=1)
        for (_, genome), score in zip(members, scores, strict=True):
            genome.fitness = float(score)
        generations.append(weights[scores.argmax()])

    neat.Population(neat_config(inputs)).run(evaluate, NEAT_GENERATIONS)
    champion = generations[task.evaluate(np.array(generations), trials=3, seed=1).mean(axis=1).argmax()]
    return float(task.evaluate(champion[None], trials=100, seed=seed).mean())


def neat_against_neat_python() -> None:
    heading("Task", "`neat`", "neat-python", "p")
    controller = {f"controller.{key}": value for key, value in CASCADE.items()}
    for name in ["box-pushing", "maze", "hard-maze"]:
        path = SUITE / f"tuning/{name}.toml"
        settings = {**controller, "search.method": "neat", "search.generations": NEAT_GENERATIONS - 1}
        ours = [run_ours(path, settings, seed)["train"]["mean"] for seed in range(SEEDS)]
        task = dungbeetle.Task(path, controller)
        row(name, *comparison(ours, [neat_python(task, seed) for seed in range(SEEDS)]))


if __name__ == "__main__":
    sections = {"archives": archives, "neat": neat_against_neat_python}
    for section in sys.argv[1:] or sections:
        sections[section]()
