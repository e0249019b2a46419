"""What every benchmark needs: the programs to time, a clock, and a way to report."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import dungbeetle
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
RELEASE = ROOT / "target/release"
WORK = ROOT / "target/benchmarks"
SCRATCH = WORK / "scratch"
CORES = os.sched_getaffinity(0)

Settings = Mapping[str, Any]


def use_cores(count: int) -> None:
    """Also binds the programs that are started from now on."""
    os.sched_setaffinity(0, sorted(CORES)[:count])


def output(*command: object, given: str | None = None) -> str:
    return subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True, check=True).stdout


def cli(*arguments: object) -> Any:
    return json.loads(output(RELEASE / "dungbeetle", *arguments, "--json", "--quiet"))


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several, since a shared machine only ever adds time."""

    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def fresh(name: str) -> Path:
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    return SCRATCH / name


def evolved(preset: str, settings: Settings, count: int) -> list[Path]:
    """Champions of short runs, so that what is timed behaves as controllers do during evolution."""
    brief = {"search.budget": 1_000_000, "search.infuse": [], "study.trials": 1, **settings}
    folder = dungbeetle.run(preset, brief, seeds=count, out=fresh("evolved")).folder
    return sorted(folder.glob("runs/*/*/champion.json"))


def population(task: dungbeetle.Task, champions: list[Path], size: int) -> NDArray[np.float32]:
    return np.resize([task.load(champion) for champion in champions], (size, task.genome_size))


def python_rate(task: dungbeetle.Task, genomes: NDArray[Any], trials: int = 1, repeats: int = 3) -> float:
    before = task.steps
    taken = seconds(lambda: task.evaluate(genomes, trials), repeats)
    return (task.steps - before) / repeats / taken


def eval_rate(*arguments: object) -> float:
    """Of `dungbeetle eval` as a whole process, start-up included."""
    steps: list[int] = []
    taken = seconds(lambda: steps.append(cli("eval", *arguments, "--threads", 1)["steps"]))
    return steps[0] / taken


def rust_rate(*arguments: object) -> float:
    return max(float(output(RELEASE / "examples/score", *arguments)) for _ in range(3))


def run_rate(*arguments: object, threads: int = 1, repeats: int = 1) -> float:
    """The steps that `dungbeetle run` counts, over the whole process's time."""
    arms: list[Any] = []
    taken = seconds(lambda: arms.append(cli("run", *arguments, "--out", fresh("run"), "--threads", threads)), repeats)
    return float(sum(arm["steps"] * arm["runs"] for arm in arms[0]["arms"])) / taken


def show(name: str, *rates: float, note: str = "") -> None:
    print("|", name, *(f"| {rate / 1e6:.3g} M" for rate in rates), "|", note, "|", flush=True)
