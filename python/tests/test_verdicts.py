"""What a run or a study says must be true."""

import json
from pathlib import Path

import dungbeetle
import numpy as np
import pytest
from conftest import cli, cli_json, rows, write
from scipy import stats

DRIVING = """[world]
size = [2000, 600]
[robot]
model = "khepera"
[[instances]]
count = 3
robot = { x = 100, y = [250, 350], heading = [-20, 20] }
[[instances]]
split = "test"
robot = [100, 300, 0]
[episode]
steps = 30
fitness = "x(robot) - 100"
success = "x(robot) > 200"
[search]
budget = 60_000
[study]
seeds = 5
trials = 3
"""


def study(*arms, out="out"):
    return cli_json("run", write("study.toml", DRIVING + f"arms = [{', '.join(arms)}]"), "--out", out)


def verdicts(summary):
    return {
        (each["arm"], each["baseline"]): each["verdict"] for each in summary["comparisons"] if each["split"] == "train"
    }


def test_every_arm_is_scored_on_the_baselines_task():
    summary = study(
        "{ name = 'plain' }",
        "{ name = 'longer', set.episode.steps = 90 }",
        "{ name = 'faster', set.robot.speed_unit = 16 }",
        "{ name = 'backward', set.episode.fitness = '9000 - x(robot)', set.controller.hidden = 2 }",
    )
    plain, longer, faster, backward = summary["arms"]
    # Thirty steps of 5 mm are all that the baseline's robot can do.
    assert plain["own"] is None and all(140 < arm["train"]["mean"] < 152 for arm in [plain, longer, faster])
    assert longer["own"]["train"]["mean"] > 400 and faster["own"]["train"]["mean"] > 280
    assert backward["own"]["train"]["mean"] > 8900 and backward["train"]["mean"] < 0
    assert verdicts(summary)["backward", "plain"] == "worse" and backward["train"]["success"] == 0

    run = [row for row in rows("out/results.csv") if (row["arm"], row["seed"]) == ("backward", "3")]
    theirs = ["out/runs/arm-backward/seed-3", "--experiment", "study.toml", "--seed", 3, "--trials", 3]
    assert cli_json("eval", *theirs)["instances"] == {row["instance"]: float(row["fitness"]) for row in run}
    assert max(float(row["train"] or 0) for row in rows("out/history.csv")) < 152
    champion = json.loads(Path("out/champion.json").read_text())
    assert cli_json("eval", "out", "--seed", champion["seed"], "--trials", 3)["fitness"] == champion["fitness"] < 152
    printed = cli("report", "out").stdout
    assert "own task" in printed and "Holm's p" in printed and ", p " not in printed


def test_an_arm_that_cannot_run_there_gets_no_verdict_and_tasks_are_compared_apart():
    summary = study(
        "{ name = 'plain' }",
        "{ name = 'laser', set = { robot.lasers = [{ direction = 0, range = 99 }], episode.steps = 90 } }",
        "{ name = 'e-puck', set.robot.model = 'e-puck' }",
        "{ name = 'long', task = 'long', set.episode.steps = 60 }",
        "{ name = 'long-backward', task = 'long', set = { episode.steps = 60, episode.fitness = '-x(robot)' } }",
    )
    assert verdicts(summary) == {
        ("laser", "plain"): "not-comparable",
        ("e-puck", "plain"): "not-comparable",
        ("long-backward", "long"): "worse",
    }
    assert summary["comparisons"][0]["p"] is None and "laser" in summary["comparisons"][0]["reason"]
    assert (
        summary["arms"][3]["train"]["mean"] > 280
        and json.loads(Path("out/champion.json").read_text())["arm"] == "plain"
    )
    assert "long" not in Path("out/figures/runs-train.svg").read_text().replace("along", "")


def test_success_is_a_rate_with_its_interval_and_no_target_is_made_up():
    summary = cli_json(
        "run", "maze", "--seeds", 8, "--set", "search.budget=2e5", "--set", "study.trials=1", "--out", "out"
    )
    arrived = sum(float(row["fitness"]) > -50 for row in rows("out/results.csv"))
    arm = summary["arms"][0]
    assert 0 < arrived < 8 and arm["train"]["success"] == arrived / 8
    assert arm["train"]["success_ci"] == pytest.approx(stats.binomtest(arrived, 8).proportion_ci(method="wilson"))
    assert summary["target"] is arm["reached_target"] is None and "reached" not in cli("report", "out").stdout
    assert cli_json("report", "out", "--target", -50)["arms"][0]["reached_target"] == arrived
    # Without noise, the curve never lags behind the best that the search has scored.
    for seed in range(8):
        history = [row for row in rows("out/history.csv") if row["seed"] == str(seed)]
        records = np.maximum.accumulate([float(row["best"]) for row in history])
        assert all(float(row["train"]) >= record for row, record in zip(history, records, strict=True) if row["train"])


def test_one_run_has_no_interval_and_reaches_no_target():
    arm = cli_json("run", write("e.toml", DRIVING), "--seeds", 1, "--set", "episode.success=false")["arms"][0]
    assert arm["train"]["ci"] == [None, None] and arm["reached_target"] is arm["train"]["success"] is None


@pytest.mark.parametrize("method", ["ga", "lexicase", "saw", "islands", "cma-es", "open-es", "hill-climb", "auto"])
def test_a_small_budget_is_used(method):
    settings = {"search.method": method, "search.infuse": [], "search.budget": 170_000, "study.trials": 1}
    assert dungbeetle.run("box-pushing", settings).summary["arms"][0]["steps"] > 0.85 * 170_000


@pytest.mark.parametrize("infuse", ["all", "hardest"])
@pytest.mark.parametrize(("method", "population"), [("auto", 200), ("open-es", 32), ("cma-es", 40), ("ga", 20)])
def test_a_budget_pays_for_the_specialists_and_for_the_search_after_them_or_is_refused(method, population, infuse):
    settings = {"search.method": method, "search.population": population, "search.infuse": infuse, "study.trials": 1}
    accepted = 0
    for budget in [10_000 * 2**power for power in range(11)]:
        try:
            result = dungbeetle.run("box-pushing", {**settings, "search.budget": budget}, replace=True)
        except ValueError as refusal:
            assert "search.budget" in str(refusal)
            continue
        arm = result.summary["arms"][0]
        assert 0 < arm["specialist_steps"] < arm["steps"], budget
        if (accepted := accepted + 1) == 2:
            return
    pytest.fail("no budget was enough")


def test_a_budget_outranks_the_gas_default_generations_and_one_that_cannot_be_used_is_refused():
    ga = [
        write("e.toml", DRIVING),
        "--set",
        "study.seeds=1",
        "--set",
        "search.method=ga",
        "--set",
        "search.population=5",
    ]
    assert cli_json("run", *ga, "--set", "search.budget=1e6")["arms"][0]["steps"] > 0.95e6
    assert "search.trials" in cli("check", *ga, "--set", "search.trials=[1, 10, 500]", status=2).stderr
    assert "nothing evolved" in cli("run", *ga, "--set", "search.population=900", "--out", "wide").stderr


def test_a_fitness_that_is_not_finite_only_in_mid_episode_is_learned():
    fitness = "episode.fitness=sum(left + right) - 1 / (step > 20)"
    arm = cli_json("run", "obstacle-avoidance", "--set", fitness, "--set", "search.budget=20000")["arms"][0]
    assert arm["non_finite"] == 0 and arm["train"]["mean"] > 950


def test_a_score_gains_nothing_from_a_broken_sensor_but_a_learner_on_the_robot_is_fooled():
    def score(*settings):
        return cli_json("eval", write("p.prog", "forward"), "--experiment", "obstacle-avoidance", *settings)["fitness"]

    blind = ["--set", "variation.dead_ir=[0, 1, 2, 3, 4, 5, 6, 7]"]
    assert score() == score(*blind) == score("--set", "variation.ir_gain=0.1") < -10_000
    cli("run", "obstacle-avoidance", *blind, "--set", "search.budget=20000", "--out", "out")
    last = rows("out/history.csv")[-1]
    assert float(last["best"]) > -500 and float(last["train"]) < -10_000


@pytest.mark.parametrize("model", ["khepera-2", "e-puck"])
def test_the_avoidance_preset_teaches_any_robot_to_drive(model):
    measures = "episode.measures=['mean(left + right) / 2 / max_speed', 'mean(bumped)']"
    summary = cli_json("run", "obstacle-avoidance", "--set", f"robot.model={model}", "--set", measures, "--seeds", 3)
    speed, bumps = summary["arms"][0]["test"]["measures"].values()
    assert speed > 0.6 and bumps < 0.1


def test_front_picks_the_sensors_that_look_ahead_on_any_robot():
    for model, ahead in [("khepera", "ir[2], ir[3]"), ("e-puck", "ir[0], ir[7]")]:
        formula = f"episode.fitness=sum(max(front(ir)) == max({ahead})) * (sum(max(front(ir)) < max(ir)) > 0)"
        program = [write("p.prog", "forward"), "--experiment", "obstacle-avoidance", "--set", f"robot.model={model}"]
        assert cli_json("eval", *program, "--set", formula)["fitness"] == 50


def test_a_program_with_long_lasers_sees_an_obstacle_only_when_it_is_near():
    task = DRIVING.replace('model = "khepera"', "radius = 50\nwheel_base = 90\nmax_speed = 160")
    task = task.replace("[[instances]]", "lasers = [{ direction = 0, range = 3000 }]\n[[instances]]", 1)
    program = [write("p.prog", "(if-front (wheels 0 0) forward)"), "--experiment", write("e.toml", task)]

    def gap(*settings):
        return 1850 - cli_json("eval", *program, "--set", "episode.steps=300", *settings)["test"]

    assert 90 <= gap() < 100 and 390 <= gap("--set", "controller.near_mm=400") < 400
    assert 540 <= gap("--set", "controller.near=0.8") < 550


def test_gp_shows_its_first_population_and_then_the_papers_twenty_generations():
    cli("run", "obstacle-avoidance", "--set", "search.method=gp", "--set", "study.trials=1", "--out", "out")
    assert [int(row["steps"]) for row in rows("out/history.csv")] == [2500 + 5000 * each for each in range(21)]


def test_python_says_so_when_no_fitness_is_finite():
    with pytest.raises(RuntimeError, match="no champion has a finite"), pytest.warns(UserWarning, match="not finite"):
        dungbeetle.run("maze", {"episode.fitness": "0 / 0", "search.budget": 50_000})
