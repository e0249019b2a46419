"""Archives, the verdicts on them, and searches that must get past deception."""

import json
from pathlib import Path

import dungbeetle
import numpy as np
import pytest
from conftest import ROOT, cli, cli_json, contents, rows, write
from ribs.archives import GridArchive
from scipy.stats import mannwhitneyu

SUITE = ROOT / "examples/suite"
METHODS = ["novelty", "map-elites", "cma-mae"]


def successes(experiment, seeds, **settings):
    settings = {key.replace("_", ".", 1): value for key, value in settings.items()}
    result = dungbeetle.run(experiment, {**settings, "study.trials": 2}, seeds=seeds, replace=True)
    arm = result.summary["arms"][0]
    return (arm["test"] or arm["train"])["success"]


def test_the_default_search_solves_both_mazes_and_fitness_alone_does_not():
    assert successes("maze", 5, search_budget=3e6) == 1
    assert successes("hard-maze", 3, search_budget=1e7) == 1
    assert successes("hard-maze", 3, search_budget=1e7, search_method="novelty") == 1
    assert successes("hard-maze", 3, search_budget=1e7, search_without=["exploration"]) < 1


def test_the_default_network_can_prefer_a_side_and_a_strict_mirror_cannot():
    task = SUITE / "tuning/turn-left.toml"
    assert successes(task, 2, search_budget=3e6) > 0.95
    assert successes(task, 2, search_budget=3e6, controller_mirror=True, controller_recurrent=False) < 0.95


def test_a_wide_network_learns_as_well_as_a_narrow_one():
    arms = [{"name": str(hidden), "set": {"controller.hidden": hidden}} for hidden in (4, 32)]
    settings = {"search.infuse": [], "search.budget": 2e6, "study.arms": arms, "study.trials": 2}
    narrow, wide = (arm["train"]["mean"] for arm in dungbeetle.run("box-pushing", settings, seeds=2).summary["arms"])
    assert wide > 0.85 * narrow > 200


@pytest.mark.parametrize("method", METHODS)
def test_an_archive_is_what_its_elites_do_on_fresh_noise(method):
    settings = {
        "search.method": method,
        "search.budget": 1e6,
        "search.infuse": [],
        "search.archive.cells": [3, 9, 3, 9],
    }
    summary = dungbeetle.run("box-pushing", settings, out="out", seed=3).summary["arms"][0]
    table = rows("out/archive.csv")
    assert table == rows("out/runs/arm-default/seed-3/archive.csv") and len(table) > 5
    names = ["x(robot)", "y(robot)", "x(box)", "y(box)"]
    assert list(table[0]) == ["elite", "fitness", *names]

    task = dungbeetle.Task("box-pushing", {"episode.measures": names})
    genomes = np.array([task.load("out", elite=int(row["elite"])) for row in table])
    fitness, measures = (values.mean(axis=1) for values in task.evaluate(genomes, trials=4, seed=3, measures=True))
    assert np.allclose(fitness, [float(row["fitness"]) for row in table])

    # The corridor runs from x = 438 to 562.
    grid = GridArchive(
        solution_dim=81, dims=[3, 9, 3, 9], ranges=[(437, 563), (0, 1000)] * 2, qd_score_offset=summary["qd_offset"]
    )
    grid.add(genomes, fitness, measures)
    assert sorted(grid.data("index")) == [int(row["elite"]) for row in table]
    assert np.allclose([grid.stats.coverage, grid.stats.qd_score], [summary["coverage"], summary["qd_score"]])


def test_an_elite_replays_where_the_archive_says():
    cli("run", "maze", "--set", "search.method=map-elites", "--set", "search.budget=3e5", "--out", "out")
    elite = rows("out/archive.csv")[-1]
    for path in ["out", "out/archive.csv", "out/runs/arm-default/seed-0"]:
        cli("replay", path, "--elite", elite["elite"], "--out", "elite.csv")
        end = rows("elite.csv")[-1]
        assert np.allclose([float(end[axis]) for axis in "xy"], [float(elite[f"{axis}(robot)"]) for axis in "xy"])
    cli("export", "out", "--elite", elite["elite"], "--out", "c")
    assert f"elite {elite['elite']}:" in Path("out/figures/archive.svg").read_text()
    assert "has no elite 99999" in cli("eval", "out", "--elite", 99999, status=2).stderr

    whole = contents("out")
    Path("out/runs/arm-default/seed-0/archive.csv").unlink()
    cli("report", "out")
    assert contents("out") == whole
    cli("run", "maze", "--set", "search.budget=1e5", "--out", "out", "--replace")
    assert not [path for path in contents("out") if "archive" in path]
    assert "has no archive" in cli("eval", "out", "--elite", 0, status=2).stderr


def test_archives_get_verdicts_only_on_a_common_grid():
    arms = [
        {"name": "fitness"},
        {"name": "short", "set": {"search.method": "map-elites", "search.budget": 40_000}},
        {"name": "long", "set": {"search.method": "novelty"}},
        {"name": "coarse", "set": {"search.method": "map-elites", "search.archive.cells": [5, 5]}},
    ]
    settings = {"search.budget": 4e5, "study.arms": arms}
    summary = dungbeetle.run("maze", settings, seeds=6, out="out").summary
    verdicts = {(each["arm"], each["metric"]): each for each in summary["archive_comparisons"]}
    assert {key: each["verdict"] for key, each in verdicts.items()} == {
        (arm, metric): verdict
        for arm, verdict in [("long", "better"), ("coarse", "not-comparable")]
        for metric in ["coverage", "qd_score"]
    }
    assert (
        "coverage" not in summary["arms"][0]
        and "In coverage, long is better than short." in cli("report", "out").stdout
    )

    def elites(arm):
        tables = [rows(f"out/runs/arm-{arm}/seed-{seed}/archive.csv") for seed in range(6)]
        return [np.array([float(row["fitness"]) for row in table]) for table in tables]

    lowest = min(run.min() for run in elites("short") + elites("long"))
    short, long = ([(run - lowest).sum() for run in elites(arm)] for arm in ["short", "long"])
    assert summary["arms"][2]["qd_score"] == pytest.approx(np.mean(long))
    assert verdicts["long", "qd_score"]["p"] == pytest.approx(mannwhitneyu(long, short).pvalue)


@pytest.mark.parametrize(
    ("measure", "ends", "cells"),
    [
        ("y(robot)", [25, 1010], 50),
        ("mean(bumped)", [0, 1], 50),
        ("distance(robot, goal) < 25", [0, 1], 2),
        ("mean(abs(left - right)) / max_speed", [0, 2], 50),
        ("y(robot) - y(start(robot))", [-90, 895], 50),
        ("sum(laser[0] / 500)", [0, 400], 50),
        ("-step ^ 2", [-160_000, -1], 50),
    ],
)
def test_an_axis_spans_what_its_formula_can_be(measure, ends, cells):
    settings = {"search.method": "novelty", "search.generations": 0, "episode.measures": [measure]}
    dungbeetle.run("hard-maze", settings, out="out")
    archive = json.loads(Path("out/champion.json").read_text())["experiment"]["search"]["archive"]
    assert archive["cells"] == [cells] and np.allclose(archive["ranges"], [ends], atol=1.5)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("episode.measures = ['1 / x(robot) / left']", "has no known range"),
        ("search.archive.cells = [10]", "one for each of `x(robot)`, `y(robot)`"),
        ("search.archive.cells = [0, 5]", "search.archive.cells"),
        ("search.archive.cells = [9999, 9999]", "the limit is 250000"),
        ("search.archive.ranges = [[0, 1], [5, 5]]", "is empty"),
        ("search.archive.ranges = [[0, 1], [nan, 5]]", "not finite"),
        ("search.archive.cells = [500, 500]\ncontroller.hidden = 64", "a full archive would hold"),
        ("controller.hidden = [4, 0]", "controller.hidden"),
        ("controller.hidden = [200, 200]", "the limit is 256"),
        ("controller = { kind = 'ctrnn', hidden = 0 }", "needs hidden nodes"),
        ("controller = { cascade = true, hidden = [2, 2] }", "has no layers"),
        ("controller.inputs = ['wheel']", "wheels"),
        ("controller.mirror = 'yes'", "with-side"),
        ("search.stop_at = nan", "search.stop_at"),
    ],
)
def test_a_bad_key_is_refused_at_its_line(keys, complaint):
    error = cli("check", write("e.toml", f"extends = 'maze'\nsearch.method = 'map-elites'\n{keys}"), status=2).stderr
    assert complaint in error and "e.toml:" in error


@pytest.mark.parametrize("method", [*METHODS, "neat", "auto"])
def test_a_champion_can_be_infused_into_each_method(method):
    network = ["--set", "controller={ kind = 'ctrnn', cascade = true, hidden = 9 }", "--set", "search.budget=1e6"]
    fitness = cli_json("run", "hard-maze", *network, "--out", "first")["arms"][0]["train"]["mean"]
    infused = ["--set", f"search.method={method}", "--set", "search.infuse_files=['first']"]
    summary = cli_json("run", "hard-maze", *network, *infused, "--set", "search.generations=12", "--out", "second")
    assert summary["arms"][0]["train"]["mean"] >= fitness


def test_stop_at_ends_a_run_whose_champion_holds_it():
    settings = {"search.stop_at": 280, "search.infuse": []}
    result = dungbeetle.run("box-pushing", settings, seeds=6)
    for seed in range(6):
        own = (result["seed"] == seed) & (result["split"] == "train")
        assert result["fitness"][own].mean() > 280 and result["run_steps"][own][0] < 1e7


@pytest.mark.parametrize("method", METHODS)
def test_pythons_search_takes_measures(method):
    search = dungbeetle.Search(method, 5, budget=8000, noisy=False, archive={"cells": [8, 8], "ranges": [[-2, 2]] * 2})
    with pytest.raises(ValueError, match=r"measures of shape \[\d+, 1, 2\], not none"):
        search.tell(np.zeros(len(search.ask())))
    while not search.done:
        genomes = search.ask()
        search.tell(-(genomes[:, 2:] ** 2).sum(axis=1), genomes[:, :2])
    archive = search.archive
    assert archive.coverage > 0.9 and np.array_equal(archive.measures, archive.genomes[:, :2])
    assert np.allclose(archive.fitness, -(archive.genomes[:, 2:] ** 2).sum(axis=1))
    with pytest.raises(ValueError, match="archive.ranges"):
        dungbeetle.Search(method, 5)
