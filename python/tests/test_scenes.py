"""Instances with worlds of their own."""

import itertools
import os
import xml.etree.ElementTree as xml

import dungbeetle
import numpy as np
import pytest
import tomli
from conftest import SMALL, cli, outputs, write
from PIL import Image

TASK = {
    "robot": {"model": "khepera", "noise": 0, "ground": [{"at": [20, 0]}], "lasers": [{"direction": 0, "range": 300}]},
    "episode": {
        "steps": 40,
        "step_ms": 300,
        "fitness": "sum(max(ir) + min(lux) + 99 * ground[0] + laser[0]) + x(robot)",
    },
    "controller": {"inputs": ["ir", "lux", "ground", "laser"]},
}
WORLD = {"size": [400, 300], "lights": [{"at": [50, 50]}], "posts": [{"at": [300, 200], "radius": 20}]}
OWN_KEYS = [
    {},
    {"lights": [{"at": [350, 250]}, {"at": [10, 200]}]},
    {"posts": []},
    {"posts": [{"at": [180, 120], "radius": 30}]},
    {"patches": [{"at": [150, 100], "radius": 80}]},
    {"ground": {"file": "floor.png", "mm_per_unit": 10}},
    {"walls": [{"points": [[200, 0], [200, 250]]}]},
    {"blocks": [{"points": [[150, 50], [250, 50], [200, 150]]}]},
    {"size": [700, 170], "origin": [-50, 0]},
    {"map": {"file": "room.png", "mm_per_unit": 10}},
]


def room(name, columns):
    pixels = np.full((30, columns), 255, dtype=np.uint8)
    pixels[10:25, 18:22] = 0
    Image.fromarray(pixels).save(name)


@pytest.mark.filterwarnings("ignore:`world.size` has no effect")
def test_an_instances_own_keys_act_as_the_worlds_would():
    room("room.png", 50)
    Image.linear_gradient("L").resize((40, 30)).save("floor.png")
    start = {"robot": [100, 100, 10]}
    together = dungbeetle.Task({**TASK, "world": WORLD, "instances": [{**start, **own} for own in OWN_KEYS]})
    genomes = np.random.default_rng(0).normal(0, 0.5, (21, together.genome_size))
    alone = [
        dungbeetle.Task({**TASK, "world": {**WORLD, **own}, "instances": [start]}).evaluate(genomes) for own in OWN_KEYS
    ]
    np.testing.assert_array_equal(together.evaluate(genomes), np.hstack(alone))
    assert not any(np.array_equal(one, other) for one, other in itertools.combinations(alone, 2))


def test_drawn_things_keep_to_their_ranges_and_clear_of_each_other():
    world = {
        "size": [400, 300],
        "blocks": [{"points": [[0, 0], [100, 0], [100, 300], [0, 300]]}],
        "posts": [{"at": {}, "radius": 40}, {"at": [300, 100], "radius": 10}, {"at": {"y": [200, 300]}, "radius": 25}],
        "lights": [{"at": {"x": [10, 30], "y": 5}}],
        "patches": [{"at": {}, "radius": 50}],
    }
    places = ["start(robot)", "post[0]", "post[1]", "post[2]", "light", "patch"]
    episode = {"steps": 1, "fitness": "0", "measures": [f"{axis}({place})" for place in places for axis in "xy"]}

    def drawn(count):
        task = dungbeetle.Task({**TASK, "world": world, "episode": episode, "instances": [{"count": count}]})
        return task.evaluate(np.zeros((1, task.genome_size)), measures=True)[1].reshape(count, -1, 2)

    robot, large, fixed, small, light, patch = (drawn(500) @ [1, 1j]).T
    for (one, radius), (other, its_radius) in itertools.combinations(
        [(robot, 27.5), (large, 40), (fixed, 10), (small, 25)], 2
    ):
        assert abs(one - other).min() > radius + its_radius - 0.1
    assert set(fixed) == {300 + 100j} and set(light.imag) == {5} and small.imag.min() >= 200
    ends = [[place.real.min(), place.real.max()] for place in (large, light, patch)]
    np.testing.assert_allclose(ends, [[140, 360], [10, 30], [100, 400]], atol=4)
    np.testing.assert_array_equal(drawn(20), drawn(500)[:20])


MAPS = """
[world]
lights = [{ at = {} }]
[robot]
model = "khepera"
[[instances]]
count = 2
map = { file = "a.png", mm_per_unit = 10 }
[[instances]]
count = 2
map = { file = "b.png", mm_per_unit = 10 }
[[instances]]
split = "test"
count = 2
map = { file = "c.png", mm_per_unit = 10 }
[episode]
steps = 30
fitness = "-distance(robot, light)"
"""


def test_a_run_over_several_maps_is_stored_and_drawn():
    os.mkdir("maps")
    for name, columns in zip("abc", [30, 50, 70], strict=True):
        room(f"maps/{name}.png", columns)
    cli("check", write("maps/e.toml", MAPS), "--preview", "preview.png")
    cli("run", "maps/e.toml", *SMALL, "--set", "search.infuse=[train-3]", "--out", "first")
    cli("hardness", "maps/e.toml", "--out", "hardness")
    for name in "abc":
        os.remove(f"maps/{name}.png")
    cli("run", "first/experiment.toml", "--out", "again")
    assert outputs("again") == outputs("first")
    cli("replay", "first", "--instance", "test-1", "--out", "test.gif")
    picture = xml.parse("first/trajectories.svg")
    assert [use.get("href") for use in picture.findall(".//{*}use")] == [f"#scene-{index}" for index in range(4)]
    with open("first/experiment.toml", "rb") as file:
        assert [entry["size"][0] for entry in tomli.load(file)["instances"]] == [300, 500, 700]


def test_arms_that_differ_only_in_an_instances_world_are_not_alike():
    def arm(name, x):
        return {"name": name, "set": {"instances": [{"robot": [100, 100], "lights": [{"at": [x, 50]}]}]}}

    study = {**TASK, "world": WORLD, "search": {"budget": 20_000}}
    assert len(dungbeetle.run({**study, "study": {"arms": [arm("a", 9), arm("b", 300)]}}, out="a").summary["arms"]) == 2
    with pytest.raises(ValueError, match="exactly the same way"):
        dungbeetle.run({**study, "study": {"arms": [arm("a", 9), arm("b", 9)]}}, out="b")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("posts = [{ at = [9, 9], radius = -1 }]", "instances.0.posts.0.radius"),
        ("posts = [{ at = { x = [0, 5] }, radius = 30 }]", "no free place for this post"),
        ("lights = [{ at = { z = 1 } }]", "instances.0.lights.0.at.z"),
        ('map = { file = "none.png", mm_per_unit = 1 }', "cannot use the map"),
        ("inside = [-9, -9]", "instances.0.inside"),
    ],
)
def test_a_fault_in_an_instances_world_is_shown_at_its_line(keys, words):
    text = f'extends = "looping-maze"\n[[instances]]\ncount = 1\n{keys}\n'
    error = cli("check", write("e.toml", text), status=2).stderr
    assert words in error and "e.toml:4:" in error


def test_too_many_worlds_are_refused():
    with pytest.raises(ValueError, match="world of their own"):
        dungbeetle.Task("t-maze", {"instances.0.count": 10_001})
    walls = [{"points": [[index % 2, index / 10] for index in range(1000)]}]
    with pytest.raises(ValueError, match="in the worlds of all instances"):
        dungbeetle.Task("t-maze", {"instances.0.count": 3000, "world.walls": walls})


@pytest.mark.parametrize("lights", [[], [{"at": [9, 9]}]])
def test_a_key_of_the_world_that_every_instance_replaces_is_refused(lights):
    with pytest.raises(ValueError, match="`world.lights` would have no effect"):
        dungbeetle.Task("t-maze", {"world.lights": lights})
