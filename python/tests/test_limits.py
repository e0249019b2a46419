"""The stated limits are true, and so is the physics within them."""

import resource
import signal
import subprocess
import time
from pathlib import Path

import dungbeetle
import numpy as np
import pytest
from conftest import COMMAND, cli, cli_json, write

ROOM = """world.size = [3000, 3000]
robot.model = "khepera"
instances = [{ count = 1 }]
episode = { steps = 2, fitness = "x(robot) - x(start(robot))" }
study.trials = 1
"""


def capped(gigabytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (int(gigabytes * 2**30),) * 2)}


@pytest.mark.parametrize("largest", ["controller.hidden=256", "instances=[{ count = 100000 }]"])
def test_the_largest_network_and_the_most_instances_run(largest):
    cli("run", write("e.toml", ROOM), "--set", largest, "--set", "search.budget=4000", "--threads", 2, **capped(1))
    for method in ["ga", "open-es", "hill-climb"]:
        cli("check", "e.toml", "--set", largest, "--set", f"search.method={method}")


def test_check_refuses_what_run_would_and_names_the_key():
    walls = "world.walls = [" + "{points=[[1,1],[2,2]]}," * 50_001 + "]\n"
    lamps = f"world.lights = [{'{at=[1.0000000000000002,1.0000000000000002]},' * 100_000}]\n"
    posts = f"world.posts = [{'{at=[1.0000000000000002,1.0000000000000002],radius=1},' * 100_000}]\n"
    wide = "controller.hidden = 256\nsearch = { method = 'open-es', population = 1400 }\n"
    for extra, named in [
        (walls, "the limit is 50000"),
        ("world.origin = [498_000, 0]\n", "`world.origin` plus `world.size`"),
        (wide, "`search.population`"),
        (lamps + posts, "written out in full"),
    ]:
        assert named in cli("check", write("e.toml", extra + ROOM), "--threads", 2, status=2, **capped(2)).stderr


def test_the_largest_population_is_saved_and_resumed_in_two_gigabytes():
    wide = "controller.hidden = 256\nsearch = { method = 'open-es', population = 284, budget = 1e12 }\n"
    arguments = ["run", write("e.toml", wide + ROOM), "--out", "out", "--threads", "2", "--checkpoint-every", "0"]
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, **capped(2))
    while process.poll() is None and not list(Path("out").glob("runs/*/*/checkpoint.json")):
        time.sleep(0.05)
    process.kill()
    assert process.wait() == -signal.SIGKILL, process.stderr.read()
    assert cli_json("eval", "out", "--threads", 2, **capped(2))["steps"] == 200


def test_cma_es_on_its_largest_network_needs_little_memory():
    settings = ["--set", "search.method=cma-es", "--set", "controller.hidden=36", "--set", "search.budget=200000"]
    cli("run", "box-pushing", *settings, "--set", "study.trials=1", "--threads", 2, **capped(0.3))


def test_a_world_far_from_the_origin_gives_the_same_episodes():
    def scores(shift):
        task = dungbeetle.Task(
            {
                "world": {
                    "origin": [shift] * 2,
                    "size": [300, 300],
                    "box": {"radius": 20},
                    "lights": [{"at": [shift] * 2}],
                },
                "robot": {"model": "khepera", "noise": 0},
                "instances": [{"robot": [shift + 100, shift + 100, 10], "box": [shift + 150, shift + 112]}],
                "episode": {
                    "steps": 400,
                    "step_ms": 5,
                    "fitness": "distance(box, light)",
                    "measures": [f"y(robot) - {shift}"],
                },
                "controller": {"hidden": 0, "mirror": True, "slope": 1},
            }
        )
        genomes = np.zeros((3, task.genome_size))
        genomes[:, -1] = [0.3, 1, 5]
        return np.concatenate([part.ravel() for part in task.evaluate(genomes, measures=True)])

    assert scores(-490_000) == pytest.approx(scores(0), abs=0.05) and np.ptp(scores(0)[:3]) > 20


def barrier(random, gap):
    """Walls across x = 300, with one gap at a random height. A post may stand on either end."""
    middle = random.uniform(170, 230)
    world = {"size": [600, 400], "friction": random.choice([0, 0.3]), "walls": [], "posts": []}
    for side in [-1, 1]:
        radius = random.choice([0, 0, random.uniform(1, 30)])
        end = [300, middle + side * (gap / 2 + radius)]
        world["walls"].append({"points": [end, [300 + random.uniform(-40, 40), 200 + side * 230]]})
        world["posts"] += [{"at": end, "radius": radius}] * int(radius > 0)
    return world, middle


def evolved_crossing(seed, shortfall):
    """How far past the barrier the best of all episodes got the body that evolution was rewarded for."""
    random = np.random.default_rng(seed)
    box = [None, {"radius": random.uniform(30, 40)}, {"side": random.uniform(58, 75)}][seed % 3]
    width = 55 if box is None else box.get("side") or 2 * box["radius"]
    world, middle = barrier(random, width - shortfall)
    starts = [
        {"robot": [x, middle, 0]} | ({"box": [x + 72, middle]} if box else {}) for x in random.uniform(60, 120, 4)
    ]
    episode = {"steps": 70, "step_ms": random.uniform(100, 600), "fitness": "x(box)" if box else "x(robot)"}
    task = dungbeetle.Task(
        {
            "world": world | ({"box": box} if box else {}),
            "robot": {"model": "khepera"},
            "instances": starts,
            "episode": episode,
        },
        threads=1,
    )
    search, farthest = dungbeetle.Search("auto", task.genome_size, 4, seed, budget=2500), 0
    while not search.done:
        scores = task.evaluate(search.ask(), seed=search.trials)
        farthest = max(farthest, scores.max())
        search.tell(scores)
    return farthest - 300


def test_evolution_gets_nothing_through_a_gap_narrower_than_itself():
    shortfalls = np.geomspace(0.1, 6, 120)
    assert [seed for seed, shortfall in enumerate(shortfalls) if evolved_crossing(seed, shortfall) > 20] == []
    # The same search does get through a gap that is wide enough.
    assert sum(evolved_crossing(seed, -4) > 20 for seed in range(9)) >= 8
