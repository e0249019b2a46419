"""A key takes effect, or the user is told that it does not."""

import itertools
import json
import re
import warnings
from pathlib import Path

import dungbeetle
import pytest
import tomli
from conftest import ROOT, cli, cli_json, write
from PIL import Image

NETWORK_METHODS = ["auto", "ga", "lexicase", "saw", "islands", "cma-es", "open-es", "hill-climb"]
NETWORK_METHODS += ["novelty", "map-elites", "cma-mae", "neat"]
METHODS = [("network", method) for method in NETWORK_METHODS] + [("program", "auto"), ("program", "gp")]

PATCHES = [{"at": [60, 40], "radius": 50, "shade": 0.3}, {"line": [[0, 200], [330, 100]], "width": 40, "shade": 0.3}]
# Every sensor and every noise term matters to this task.
TASK = {
    "world": {"size": [330, 300], "lights": [{"at": [100, 250]}], "box": {"radius": 15}, "patches": PATCHES},
    "robot": {
        "model": "khepera",
        "max_speed": 9,
        "lasers": [{"direction": 0, "range": 250}],
        "bumpers": [{"direction": 0, "width": 180}],
        "compass": True,
        "ground": [{"at": [20, 0]}],
    },
    "instances": [
        {"name": "a", "robot": [60, 40, 60], "box": [110, 110], "goal": [250, 250]},
        {"name": "b", "count": 2, "goal": [250, 250]},
    ],
    "episode": {
        "steps": 12,
        "step_ms": 250,
        "fitness": "sum(left + right + ir[0] / 99 + max(ir) / 99 + lux[1] / 99 + laser[0] / 99 + bumper[0]) + x(robot)"
        " + sum(ground[0]) + wear",
        "variables": {"wear": {"next": "wear + abs(left) / 99"}},
    },
    "study": {"trials": 1},
}
WALL = [{"points": [[200, 0], [200, 230]]}]
DIRECTIONS = [{"direction": degrees} for degrees in (70, 20, -20, -70)]
OTHER_VALUES = {
    "world.size": [320, 290],
    "world.origin": [-20, -10],
    "world.friction": 5,
    "world.walls": WALL,
    "world.blocks": [{"points": [[0, 100], [60, 120], [0, 160]]}],
    "world.posts": [{"at": [120, 40], "radius": 20}],
    "world.lights": [{"at": [250, 50]}],
    "world.floor": [[[0, 0], [330, 0], [330, 300], [50, 300]]],
    "world.map": {"file": "room.png", "mm_per_unit": 10},
    "world.patches": [{"at": [200, 200], "radius": 90}],
    "world.ground": {"file": "floor.png", "mm_per_unit": 10},
    "world.box": {"side": 30},
    "robot.model": "khepera-sim2",
    "robot.noise": 2,
    "robot.radius": 25,
    "robot.wheel_base": 40,
    "robot.speed_unit": 6,
    "robot.max_speed": 8,
    "robot.whole_speeds": False,
    "robot.halts_on_contact": True,
    "robot.wheel_noise": 0.2,
    "robot.travel_noise": 0.2,
    "robot.turn_noise": 0.2,
    "robot.ir": DIRECTIONS,
    "robot.ir_rays": [{"response": [[10, 900], [80, 0]]}],
    "robot.ir_from_rim": False,
    "robot.ir_max": 900,
    "robot.ir_noise": 0.3,
    "robot.ir_jitter": 30,
    "robot.ir_background": 30,
    "robot.lux": DIRECTIONS,
    "robot.lux_response": [[50, 50], [500, 400]],
    "robot.lux_noise": 0.2,
    "robot.lasers": [{"direction": 0, "range": 90}],
    "robot.laser_noise": 0.1,
    "robot.bumpers": [{"direction": 180, "width": 20}],
    "robot.compass": False,
    "robot.lag_ms": 300,
    "robot.ground": [{"at": [-20, 20]}, {"at": [-20, -20]}],
    "robot.ground_noise": 0.3,
    "variation.wheel_bias": 0.2,
    "variation.ir_gain": 0.2,
    "variation.ir_gains": [0.1] * 8,
    "variation.dead_ir": [0, 1, 2, 3],
    "variation.dead_ir_chance": 1,
    "variation.delay_chance": 1,
    "episode.steps": 11,
    "episode.step_ms": 200,
    "episode.fitness": "y(robot)",
    "episode.reset": False,
    "episode.until": "bumped",
    "episode.success": "not bumped",
    "episode.measures": ["step"],
    "episode.variables": {"wear": {"start": 3}},
    "controller.kind": None,
    "controller.inputs": ["ir"],
    "controller.hidden": 2,
    "controller.activation": "relu",
    "controller.cascade": None,
    "controller.mirror": False,
    "controller.recurrent": False,
    "controller.edges": False,
    "controller.slope": 2,
    "controller.primitives": ["if-front", "left", "forward"],
    "controller.near": 0.9,
    "controller.near_mm": 150,
    "controller.bright": 0.8,
    "controller.dark": 0.2,
    "search.method": None,
    "search.budget": 30_000,
    "search.generations": 1,
    "search.stop_at": -1e6,
    "search.infuse": ["a"],
    "search.specialist_generations": 1,
    "search.infuse_files": ["infused.json"],
    "search.infuse_controllers": None,
    "search.objective": "worst",
    "search.starters": 30,
    "search.sigma": 0.7,
    "search.learning_rate": 0.2,
    "search.population": 10,
    "search.emitters": 2,
    "search.archive": {"cells": [2, 3, 2, 2]},
    "search.tournament": 5,
    "search.operators": {"node-crossover": 5},
    "search.weight_chance": 0.5,
    "search.weight_change": 1,
    "search.removal_chance": 0.1,
    "search.switch_chance": 0.5,
    "search.conventions": "none",
    "search.crowding": 7,
    "search.replacement": "worst",
    "search.trials": [2, 3, 4],
    "search.retest_above": -1e6,
    "search.crossover": "h3",
    "search.mutation": 0.5,
    "search.initial_depth": 2,
    "search.max_nodes": 5,
    "search.max_depth": 2,
    "search.without": None,
    "study.seeds": 2,
    "study.first_seed": 5,
    "study.trials": 2,
    "study.target": 0,
    "study.on_robot": True,
    "study.arms": [{"name": "only"}],
}
# The first shows only in a world of several regions, and the second comes with a stored experiment.
TESTED_ELSEWHERE = {"world.inside", "robot.copied"}


def test_every_key_of_the_schema_has_another_value():
    schema = cli_json("schema")
    keys = set()
    for section in ["world", "robot", "variation", "episode", "controller", "search", "study"]:
        definition = re.search(r"definitions/(\w+)", str(schema["properties"][section]))[1]
        keys |= {f"{section}.{key}" for key in schema["definitions"][definition]["properties"]}
    assert keys == OTHER_VALUES.keys() | TESTED_ELSEWHERE


@pytest.mark.parametrize(("kind", "method"), METHODS)
def test_under_every_method_every_key_takes_effect_or_is_refused(kind, method):
    numbers = itertools.count()
    small = {"budget": 40_000, "population": 8} if kind == "network" else {"budget": 6000}
    task = {**TASK, "controller": {"kind": kind}, "search": {"method": method, **small}}

    def outcome(settings):
        result = dungbeetle.run(task, settings, out=f"{next(numbers)}", threads=1)
        return (result.folder / "history.csv").read_text(), result.summary["arms"]

    Image.new("L", (31, 29), 255).save("room.png")
    Image.new("L", (31, 29), 99).save("floor.png")
    plain = outcome({})
    Path("infused.json").write_text(Path("0/champion.json").read_text())
    controller = json.loads(Path("infused.json").read_text())["controller"]
    values = {
        **OTHER_VALUES,
        "controller.kind": "program" if kind == "network" else "network",
        "search.method": "gp" if method == "auto" else "auto",
        "search.infuse_controllers": [controller],
        "search.without": ["racing" if kind == "program" else "hard-instances"],
        "controller.cascade": method != "neat",
    }
    refused = []
    for key in values:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                assert outcome({key: values[key]}) != plain, f"`{key}` was accepted and had no effect"
        except ValueError as error:
            assert key in str(error) or key in ("controller.kind", "search.method"), error
            refused.append(key)
    assert all(key.startswith(("search.", "controller.", "episode.reset", "study.on_robot")) for key in refused)
    assert "search.population" not in refused and len(refused) < 34


@pytest.mark.parametrize(
    ("arguments", "user"),
    [
        (["run", "box-pushing", "--set", "search.tournament=8"], "`ga`"),
        (["check", "box-pushing", "--set", "search={ method = 'lexicase', tournament = 8 }"], "`saw`"),
        (["check", "light-pushing", "--set", "controller.hidden=3"], "networks"),
        (["check", "maze", "--set", "episode.reset=false"], "programs"),
        (["check", "maze", "--set", "robot.noise=0.5"], "`robot.wheel_noise`"),
        (["check", "maze", "--set", "variation.ir_gain=0.5"], "that kind of sensor"),
        (["check", "maze", "--set", "search.method=ga", "--set", "search.trials=[1,2,3]"], "noise"),
        (["check", "maze", "--set", "controller.hidden=0", "--set", "controller.activation=tanh"], "hidden"),
        (["check", "box-pushing", "--set", "search.method=islands", "--set", "search.infuse=[x]"], "but `islands`"),
        (["check", "maze", "--set", "world.inside=[500, 700]"], "drawn"),
        (["check", "search-study", "--set", "search.method=ga"], "all of them do"),
        (["hardness", "maze", "--set", "search.budget=1e6"], "dungbeetle run"),
        (["eval", "p.prog", "--experiment", "maze", "--set", "study.trials=3"], "dungbeetle run"),
        (["eval", "p.prog", "--experiment", "maze", "--set", "controller.slope=3"], "networks"),
    ],
)
def test_a_refusal_says_what_would_use_the_key(arguments, user):
    write("p.prog", "forward")
    error = cli(*arguments, status=2).stderr
    assert "no effect" in error and user in error and not Path("runs").exists()


def test_pythons_searches_refuse_what_they_would_ignore():
    for settings in [{"tournament": 3}, {"infuse_files": ["a.json"]}, {"objective": "worst"}]:
        with pytest.raises(ValueError, match="no effect"):
            dungbeetle.Search("cma-es", 4, **settings)


@pytest.mark.parametrize(
    ("first", "second", "complaint"),
    [
        ("search.mutation = 0.0", "search.mutation = 1.0", "by the methods for programs"),
        ("", "search.tournament = 2", "exactly the same way"),
        ("robot.radius = 27.5", "episode.measures = ['step']", "exactly the same way"),
        ("", "variation.wheel_bias = 0, variation.ir_gain = [1, 1]", "exactly the same way"),
        ("search.objective = { worst_share = 1.0 }", "world.inside = [500, 500]", "exactly the same way"),
        ("", "'world.walls.0.friction' = 1", "give the whole list"),
        ("robot.noise = 0", "robot.noise = 0, robot.ir_noise = 0", "exactly the same way"),
    ],
)
def test_arms_must_differ_in_something_that_matters(first, second, complaint):
    arms = f"[{{ name = 'a', set = {{ {first} }} }}, {{ name = 'b', set = {{ {second} }} }}]"
    write("e.toml", f"extends = 'box-pushing'\nsearch.method = 'ga'\nstudy.arms = {arms}")
    error = cli("check", "e.toml", status=2).stderr
    assert complaint in error and "e.toml:3" in error


def test_a_file_may_hold_the_keys_of_several_methods_and_inherited_ones_lapse_quietly():
    write("mine.toml", cli("init", "box-pushing").stdout)
    small = ["--set", "search.budget=100000", "--set", "study.trials=1"]
    for command in [["check", "mine.toml"], ["run", "mine.toml", "--quiet", *small]]:
        assert "`search.retest_above` has no effect" in cli(*command).stderr
    with pytest.warns(UserWarning, match="search.retest_above"):
        dungbeetle.Task(tomli.loads(Path("mine.toml").read_text()))
    write("heir.toml", "extends = 'mine.toml'")
    for quiet in [["box-pushing"], ["heir.toml"], ["mine.toml", "--set", "search.method=ga"]]:
        assert cli("check", *quiet).stderr == ""
    assert cli("check", "runs/mine/experiment.toml").stderr == ""


def test_every_example_is_valid_and_has_no_idle_key(pusher):
    for seed in range(8):
        champion = json.loads((pusher / "champion.json").read_text())
        champion["controller"]["weights"][0] = seed
        write(f"runs/fives/runs/arm-default/seed-{seed}/champion.json", json.dumps(champion))
    paths = [*ROOT.glob("examples/tasks/*.toml"), *ROOT.glob("examples/suite/*/*.toml")]
    paths += [write(f"examples/studies/{path.name}", path.read_text()) for path in ROOT.glob("examples/studies/*")]
    assert len(paths) > 10 and [cli("check", path).stderr for path in paths] == [""] * len(paths)
