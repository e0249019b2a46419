"""Times dungbeetle and its peers, and prints rows of Markdown tables. `benchmarks/run` sets it up."""

import json
import os
import random
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

import dungbeetle
import gymnasium
import numpy as np
from limit import limit
from PIL import Image, ImageDraw
from timing import (
    ROOT,
    SCRATCH,
    WORK,
    Settings,
    cli,
    eval_rate,
    evolved,
    fresh,
    output,
    population,
    python_rate,
    run_rate,
    rust_rate,
    seconds,
    show,
    use_cores,
)

ROUNDS = 5


def peer(script: str) -> float:
    return float(output(WORK / "peers/bin/python", ROOT / "benchmarks" / script).split()[-1])


def random_genomes(task: dungbeetle.Task, count: int) -> Any:
    return np.random.default_rng(0).normal(0, 0.5, (count, task.genome_size))


def program(nodes: int, chance: random.Random) -> str:
    if nodes < 3:
        return chance.choice(["forward", "forward", "left", "right"])
    first = nodes // 4 * 2 + 1 if nodes > 3 else 1
    test = chance.choice(["front", "left", "right", "back"])
    return f"(if-{test} {program(first, chance)} {program(nodes - 1 - first, chance)})"


def program_file(nodes: int) -> Path:
    (SCRATCH / "p.prog").write_text(program(nodes, random.Random(nodes)))
    return SCRATCH / "p.prog"


def peers() -> None:
    task, champions = dungbeetle.Task("box-pushing", threads=1), evolved("box-pushing", {}, 16)
    # Enki's world is the corridor alone, whose left wall is at x = 438.
    starts = [f"{robot} 200 {box} 277" for robot in (42, 62, 82) for box in (42, 62, 82)]
    job = " ".join(["0.5 124 1000 24 9 16", *starts, *map(str, population(task, champions, 16).ravel())])
    genomes = population(task, champions, 1000)
    # Taking turns exposes both to the same neighbours on the machine.
    rounds = [(json.loads(output(WORK / "enki", given=job)), python_rate(task, genomes, 1, 9)) for _ in range(ROUNDS)]
    enki, ours = max(theirs["rate"] for theirs, _ in rounds), max(rate for _, rate in rounds)
    show("Enki, box pushing", enki, note=f"pushes the box {rounds[0][0]['pushed_mm']:.0f} mm")
    show("Box pushing, `Task.evaluate` on 1,000 genomes", ours, note=f"{ours / enki:.0f} times Enki")
    for name, rate in [
        ("Box pushing, `eval`", eval_rate(champions[0], "--trials", 500)),
        ("Box pushing, from Rust", rust_rate(champions[0], 500)),
        (
            "Obstacle avoidance, `eval` of a program",
            eval_rate(program_file(15), "--experiment", "obstacle-avoidance", "--trials", 5000),
        ),
    ]:
        show(name, rate, note=f"{rate / enki:.0f} times Enki")
    env = gymnasium.make_vec("dungbeetle/BoxPushing-v0", 4096)
    env.reset(seed=0)
    actions = np.random.default_rng(0).uniform(0, 1, (101, 4096, 2)).astype(np.float32)
    rate = 100 * 4096 / seconds(lambda: [env.step(action) for action in actions], 5)
    show("Box pushing, a vector environment of 4,096", rate, note=f"{rate / enki:.0f} times Enki")

    # Kheperax steps every robot to the end of the episode, so here we do too.
    maze, kheperax = dungbeetle.Task("maze", {"episode.until": False}, threads=1), peer("kheperax_maze.py")
    rate = python_rate(maze, random_genomes(maze, 2048), 1, 30)
    show("Kheperax, the maze", kheperax, note="without its compile time")
    show("The maze, every step", rate, note=f"{rate / kheperax:.0f} times Kheperax")
    early = dungbeetle.Task("maze", threads=1)
    genomes = random_genomes(early, 2048)
    rate = 2048 * 250 / seconds(lambda: early.evaluate(genomes), 30)
    print(
        f"| The maze as the preset has it, ending an episode at a wall | | {rate / kheperax:.0f} times its episodes |"
    )

    deap = max(peer("deap_avoidance.py") for _ in range(3))
    rate = run_rate(
        "obstacle-avoidance", "--set", "search.method=gp", "--seeds", 100, "--set", "study.trials=1", repeats=3
    )
    show("DEAP, the paper's loop", deap)
    show("The paper's loop, 100 seeds, a whole `run`", rate, note=f"{rate / deap:.0f} times DEAP")


def rooms(count: int) -> Settings:
    """A square of `count` by `count` like rooms, each a metre wide with 100 segments."""
    chance = random.Random(0)
    posts = [
        (200 * column + chance.uniform(60, 100), 200 * row + chance.uniform(60, 100))
        for column in range(5)
        for row in range(5)
    ]
    blocks = [
        {"points": [[1000 * i + x + dx, 1000 * j + y + dy] for dx, dy in [(0, 0), (40, 5), (35, 45), (-5, 40)]]}
        for i in range(count)
        for j in range(count)
        for x, y in posts
    ]
    return {
        "controller.kind": "network",
        "world.size": [1000 * count] * 2,
        "world.blocks": blocks,
        "instances": [{"count": 256}],
        "episode.steps": 200,
    }


def tracks() -> list[tuple[str, str, Settings]]:
    """Line following on a track of 1,000 segments, and on a picture of it with 2,000 x 2,000 pixels."""
    angles = np.linspace(0, 2 * np.pi, 1001)
    radii = 250 + 60 * np.cos(3 * angles) + 25 * np.sin(2 * angles)
    line = np.stack([500 + 1.25 * radii * np.cos(angles), 400 + radii * np.sin(angles)], axis=1)
    picture = Image.new("L", (2000, 2000), 255)
    ImageDraw.Draw(picture).line([(2 * x, 2000 - 2 * y) for x, y in line], fill=0, width=40, joint="curve")
    picture.save(SCRATCH / "track.png")
    ground = {"file": str(SCRATCH / "track.png"), "mm_per_unit": 0.5}
    patches = [{"line": line.tolist(), "width": 20}]
    starts = {"instances": [{"count": 16, "robot": {"x": [880, 895], "y": 400, "heading": [75, 105]}}]}
    return [
        ("A track of 1,000 segments", "line-following", {**starts, "world.patches": patches}),
        ("A track in a picture", "line-following", {**starts, "world.patches": [], "world.ground": ground}),
    ]


def features() -> None:
    lasers = [{"direction": direction, "range": 300} for direction in range(-160, 180, 40)]
    many = {"count": 10_000, "robot": {"x": [480, 520], "y": 200, "heading": 90}, "box": {"x": [480, 520], "y": 277}}
    cases: list[tuple[str, str, Settings]] = [
        ("Box pushing", "box-pushing", {}),
        ("`khepera`", "box-pushing", {"robot.model": "khepera"}),
        ("`e-puck`", "box-pushing", {"robot.model": "e-puck"}),
        ("A square box", "box-pushing", {"world.box": {"side": 44}}),
        ("Light sensors and a lamp", "box-pushing", {"world.lights": [{"at": [500, 500]}]}),
        (
            "9 lasers and a bumper",
            "box-pushing",
            {"robot.lasers": lasers, "robot.bumpers": [{"direction": 0, "width": 90}]},
        ),
        (
            "Variation",
            "box-pushing",
            {"variation": {"wheel_bias": [-0.1, 0.1], "ir_gain": [0.8, 1.2], "delay_chance": 0.5}},
        ),
        ("16 hidden nodes", "box-pushing", {"controller.hidden": 16}),
        ("64 hidden nodes", "box-pushing", {"controller.hidden": 64}),
        (
            "A formula summed over steps",
            "box-pushing",
            {"episode.fitness": "sum(y(box) - distance(robot, box) - max(ir) / 99)"},
        ),
        ("Episodes that end early", "box-pushing", {"episode.until": "y(box) > 340 or bumped"}),
        ("1 instance", "box-pushing", {"instances": [{"robot": [500, 200, 90], "box": [520, 277]}]}),
        ("10,000 instances", "box-pushing", {"instances": [many]}),
        ("100 segments in 1 m²", "obstacle-avoidance", rooms(1)),
        ("10,000 segments in 100 m²", "obstacle-avoidance", rooms(10)),
        *tracks(),
        *((f"`{preset}`", preset, {}) for preset in ["looping-maze", "homing", "t-maze"]),
    ]
    print("| | `eval` | Rust | Python | Python, one genome | Cost |")
    base = 0.0
    for name, preset, settings in cases:
        task = dungbeetle.Task(preset, settings, threads=1)
        champions = evolved(preset, {**settings, "search.budget": 300_000}, 4)
        large = python_rate(task, population(task, champions, max(1, 9000 // len(task.instances))), repeats=7)
        small = python_rate(task, population(task, champions, 1), repeats=7)
        trials = 1 + 5_000_000 // cli("eval", champions[0], "--trials", 1)["steps"]
        base = base or large
        rates = [eval_rate(champions[0], "--trials", trials), rust_rate(champions[0], trials), large, small]
        show(name, *rates, note=f"{base / large:.1f}")
    for nodes in (5, 51, 501):
        rate = eval_rate(program_file(nodes), "--experiment", "obstacle-avoidance", "--trials", 2000)
        in_rust = rust_rate(program_file(nodes), 2000, "obstacle-avoidance")
        show(f"A program of {nodes} nodes", rate, in_rust, note=f"| | {base / rate:.1f}")


def runs() -> None:
    for method in ["auto", "ga", "lexicase", "saw", "islands", "cma-es", "open-es", "hill-climb"]:
        budget = [] if method in ("auto", "ga") else ["--set", "search.budget=1e7"]
        show(f"`{method}`, one run", run_rate("box-pushing", "--set", f"search.method={method}", *budget, repeats=3))
    show("`ga`, 8 seeds", run_rate("box-pushing", "--set", "search.method=ga", "--seeds", 8))
    show("`auto` for programs, 100 seeds", run_rate("obstacle-avoidance", "--seeds", 100, "--set", "study.trials=1"))
    use_cores(2)
    show("`auto`, one run on two threads", run_rate("box-pushing", threads=2, repeats=3))
    show("`ga`, 8 seeds on two threads", run_rate("box-pushing", "--set", "search.method=ga", "--seeds", 8, threads=2))


def chores() -> None:
    picture, chance = Image.new("L", (4000, 4000), 255), random.Random(0)
    for x, y in ((chance.randrange(4000), chance.randrange(4000)) for _ in range(1500)):
        ImageDraw.Draw(picture).line([x, y, x + chance.randint(-90, 90), y + chance.randint(-90, 90)], 0, 3)
    picture.save(SCRATCH / "large.png")
    large = ["obstacle-avoidance", "--set", f"world.map={{ file = '{SCRATCH / 'large.png'}', mm_per_unit = 20 }}"]
    study: list[object] = [
        "avoidance-study",
        "--seeds",
        125,
        "--set",
        "search.budget=5000",
        "--set",
        "study.trials=1",
        "--out",
        fresh("many"),
    ]
    champion = shutil.copy(evolved("box-pushing", {}, 1)[0], SCRATCH)
    cli("run", *study)
    commands: list[tuple[str, list[Any]]] = [
        ("Start-up: `list`", ["list"]),
        ("`check box-pushing`", ["check", "box-pushing"]),
        ("`check` with a map of 4,000 x 4,000 pixels", ["check", *large]),
        ("Resuming a finished study of 1,000 runs", ["run", *study]),
        ("`report` on it", ["report", SCRATCH / "many"]),
        ("A GIF of 100 steps", ["replay", champion, "--out", SCRATCH / "r.gif"]),
    ]
    for name, arguments in commands:
        print(f"| {name} | {1000 * seconds(partial(cli, *arguments)):.0f} ms |", flush=True)
    print(f"| Its report.html | {(SCRATCH / 'many/report.html').stat().st_size / 1e6:.2f} MB |")


SECTIONS = {section.__name__: section for section in (peers, features, runs, chores, limit)}

if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    best = cli("check", "maze")["simd"]
    for simd in [best, "avx2"] if best == "avx512" else [best]:
        os.environ["DUNGBEETLE_SIMD"] = simd
        for name in sys.argv[1:] or SECTIONS:
            print(f"\n{name}, with {simd}:")
            use_cores(1)
            SECTIONS[name]()
