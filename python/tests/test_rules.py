"""Variables, functions with a history and motor lag, against NumPy on a replay's columns."""

import subprocess

import dungbeetle
import gymnasium
import numpy as np
import pytest
from conftest import SMALL, cli, cli_json, episode, write

STEPS = 80
WANDER = "(prog3 (wheels 10 9) (wheels 10 3) (if-front (wheels 10 -10) (wheels 7 10)))"


def experiment(rules, robot=""):
    return f"""
[world]
size = [600, 400]
patches = [{{ at = [200, 200], radius = 90, shade = 0.25 }}]
[robot]
model = "khepera"
noise = 0
{robot}
[[instances]]
robot = [120, 150, 40]
[episode]
steps = {STEPS}
step_ms = 300
{rules}
"""


def test_each_function_agrees_with_numpy():
    steps = episode(experiment('fitness = "0"'), WANDER)
    x, y, degrees, step = steps["x"], steps["y"], steps["heading"], steps["step"]
    radians = np.radians(degrees)
    on_patch = np.hypot(x - 200, y - 200) < 90
    assert 5 < on_patch.sum() < STEPS - 5
    expected = {
        "sum(sin(heading(robot)))": np.sin(radians)[1:].sum(),
        "sum(cos(heading(robot) + 30))": np.cos(radians + np.pi / 6)[1:].sum(),
        "sum(exp(-step / 9) + log(step) + tanh(step / 50) + floor(step / 7))": sum(
            np.exp(-step[1:] / 9) + np.log(step[1:]) + np.tanh(step[1:] / 50) + step[1:] // 7
        ),
        "atan2(y(robot) - 200, x(robot) - 300)": np.degrees(np.arctan2(y[-1] - 200, x[-1] - 300)),
        "sum(if(x(robot) > 250, y(robot), -1))": np.where(x > 250, y, -1)[1:].sum(),
        "sum(distance(robot, previous(robot)))": np.hypot(np.diff(x), np.diff(y)).sum(),
        "previous(previous(x(robot)))": x[-3],
        "highest(y(robot))": y[1:].max(),
        "lowest(distance(robot, [300, 250]))": np.hypot(x - 300, y - 250)[1:].min(),
        "sum(highest(x(robot)) - x(robot))": (np.maximum.accumulate(x[1:]) - x[1:]).sum(),
        "sum(shade(robot))": np.where(on_patch, 0.25, 1)[1:].sum(),
        "shade([200, 200]) + shade([10, 10]) + distance(patch, [203, 204])": 6.25,
        "x(if(step > 3, robot, [0, 0]))": x[-1],
        "coverage(100)": len(set(zip(x // 100, y // 100, strict=True))) / 24,
    }
    for formula, value in expected.items():
        write("e.toml", experiment(f'fitness = "{formula}"'))
        scores = cli_json("eval", "episode.prog", "--experiment", "e.toml", "--trials", 1)
        assert scores["fitness"] == pytest.approx(value, rel=2e-4, abs=2e-3), formula


def test_coverage_counts_only_cells_that_can_be_reached():
    text = experiment('fitness = "coverage(100)"').replace(
        "[robot]", "walls = [{ points = [[300, 0], [300, 400]] }]\n[robot]"
    )
    scores = cli_json("eval", write("p.prog", "(wheels 0 0)"), "--experiment", write("e.toml", text))
    assert scores["fitness"] == pytest.approx(1 / 12)


def test_variables_change_together_and_a_program_reads_them():
    rules = """fitness = "0"
[episode.variables]
a = { start = 1, next = "b" }
b = { start = "x(robot) / 120", next = "if(step < 20, a + b, 0)" }
even = { start = 1, next = "not even" }
[controller]
inputs = ["even"]"""
    steps = episode(experiment(rules), "(if-even (wheels 1 1) (wheels 2 2))")
    assert steps["a"][:8].tolist() == [1, 1, 2, 3, 5, 8, 13, 21]
    assert steps["left"][:4].tolist() == [1, 2, 1, 2]


def test_coverage_counts_the_cells_that_one_step_crosses():
    def covered(steps):
        text = experiment('fitness = "coverage(10)"').replace("120, 150, 40", "125, 155, 0")
        timing = ["--set", f"episode.steps={steps}", "--set", f"episode.step_ms={5000 / steps}"]
        return cli_json("eval", write("p.prog", "forward"), "--experiment", write("e.toml", text), *timing)["fitness"]

    assert covered(4) == covered(100)


def test_a_variable_that_is_not_a_number_shows_in_the_fitness():
    task = dungbeetle.Task("homing", {"episode.variables.battery.next": "0 / 0"})
    assert not np.isfinite(task.evaluate(np.zeros((1, task.genome_size)))).any()


def test_a_file_changes_one_inherited_variable_and_keeps_the_rest():
    text = 'extends = "homing"\n[episode.variables]\nbattery = { start = 0.5 }\nage = { next = "age + 1" }'
    steps = episode(text + '\n[controller]\nkind = "program"', "(wheels 0 0)", "--instance", "train-1")
    assert [steps[name][5] for name in ["battery", "age", "returns"]] == pytest.approx([0.4, 5, 0])


def test_lagging_wheels_follow_the_exponential():
    steps = episode(experiment('fitness = "0"', "lag_ms = 700").replace("150, 40", "150, 0"), "(wheels 2 2)")
    seconds = steps["step"][:40] * 0.3
    np.testing.assert_allclose(steps["x"][:40] - 120, 16 * (seconds - 0.7 * (1 - np.exp(-seconds / 0.7))), atol=0.02)


def test_lag_takes_the_reward_from_shaking_on_the_spot():
    write("shake.prog", "(if-forth (wheels 10 10) (wheels -10 -10))")
    rules = """fitness = "mean(abs(left) + abs(right)) / 20"
variables = { forth = { next = "not forth" } }
[controller]
inputs = ["forth"]"""

    def score(robot):
        return cli_json("eval", "shake.prog", "--experiment", write("e.toml", experiment(rules, robot)))["fitness"]

    # The mean speed of a first-order lag under a square wave.
    assert score("") == 1 and score("lag_ms = 300") == pytest.approx(1 - 2 * np.tanh(0.5), abs=0.01)


@pytest.mark.parametrize("kind", ["network", "program"])
def test_exported_c_reads_the_ground_and_variables(kind):
    cli("run", "homing", *SMALL, "--set", f"controller.kind={kind}", "--out", "run")
    cli("export", "run", "--out", "c")
    subprocess.run("cc -std=c99 -Wall -Werror c/*.c -o test && ./test", shell=True, check=True)


def test_an_environment_observes_variables_and_its_rewards_add_up():
    env = gymnasium.make("dungbeetle/Experiment-v0", experiment="homing", settings={"episode.fitness": "50 * battery"})
    observation, _ = env.reset(seed=0)
    battery = env.unwrapped.observation_names.index("battery")
    assert observation[battery] == 1
    total = 0
    for _ in range(10):
        observation, reward, *_ = env.step(np.zeros(2, dtype=np.float32))
        total += reward
    assert total == pytest.approx(50 * observation[battery]) == pytest.approx(40)


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ("left = { start = 1 }", "is a word of"),
        ('"a b" = { start = 1 }', "cannot be the name"),
        ('a = { start = "b" }\nb = {}', "cannot read a variable"),
        ('a = { next = "a + batery" }\nbattery = {}', "battery"),
        ('a = { start = "sum(left)" }', "cannot stand inside start"),
        ('a = { next = "coverage(0.01)" }', "too many cells"),
        ('a = { next = "if(1, 2)" }', "three arguments"),
        ('a = { nxt = "1" }', "next"),
    ],
)
def test_a_bad_variable_is_refused_at_its_line(variables, words):
    text = experiment(f'fitness = "0"\n[episode.variables]\n{variables}')
    line = text.splitlines().index(variables.splitlines()[0]) + 1
    error = cli("check", write("e.toml", text), status=2).stderr
    assert words in error and f"e.toml:{line}:" in error


def test_too_many_variables_are_refused():
    with pytest.raises(ValueError, match="limit"):
        dungbeetle.Task("maze", {"episode.variables": {f"v{index}": {} for index in range(65)}})


def test_a_real_robot_is_refused_what_only_a_simulator_knows():
    settings = ["--set", "controller.inputs=[ir, battery]", "--set", "controller.kind=program"]
    error = cli(
        "drive", write("p.prog", "forward"), "--experiment", "homing", *settings, "--port", "none", status=2
    ).stderr
    assert "only a simulator knows" in error
