"""Patches, pictures of the floor and ground sensors, against plain geometry."""

import json
import os

import dungbeetle
import numpy as np
import pytest
from conftest import SMALL, cli, episode, outputs, write
from PIL import Image

SENSORS = np.random.default_rng(0).uniform(-40, 40, (60, 2)).round(1)
WANDER = "(prog3 (wheels 10 9) (wheels 10 8) (if-front (wheels 10 -10) (wheels 9 10)))"


def experiment(world, robot=""):
    sensors = ", ".join(f"{{ at = {at} }}" for at in SENSORS.tolist())
    return f"""
[world]
{world}
[robot]
model = "khepera"
ground = [{sensors}]
{robot}
[[instances]]
count = 1
[episode]
steps = 600
step_ms = 300
fitness = "sum(ground[0])"
"""


def readings(steps):
    """Where each sensor was in each step, and what it read."""
    places = (steps["x"] + 1j * steps["y"])[:, None] + np.exp(1j * np.radians(steps["heading"]))[:, None] * (
        SENSORS @ [1, 1j]
    )
    return places.ravel(), np.stack([steps[f"ground{index}"] for index in range(len(SENSORS))], axis=1).ravel()


def covers(patch, places):
    if "radius" in patch:
        return abs(places - complex(*patch["at"])) < patch["radius"]
    corners = np.array(patch.get("line") or patch["points"]) @ [1, 1j]
    if "line" in patch:
        start, way = corners[:-1, None], np.diff(corners)[:, None]
        nearest = start + way * np.clip(((places - start) / way).real, 0, 1)
        return abs(places - nearest).min(axis=0) < patch["width"] / 2
    turns = np.angle((np.roll(corners, -1)[:, None] - places) / (corners[:, None] - places)).sum(axis=0)
    return np.round(turns / (2 * np.pi)) % 2 == 1


def assert_agrees(shade_at, steps, origin, size):
    places, read = readings(steps)

    def within(nudge):
        moved = places + nudge
        x, y = (
            np.clip(part, low, low + side - 1e-9)
            for part, low, side in zip((moved.real, moved.imag), origin, size, strict=True)
        )
        return shade_at(x + 1j * y)

    # The replay's positions are rounded, so a place right on an edge proves nothing.
    is_clear = np.ptp([within(0.15 * 1j**quarter) for quarter in range(4)], axis=0) == 0
    assert is_clear.mean() > 0.8 and len(np.unique(read)) > 3
    np.testing.assert_allclose(read[is_clear], within(0)[is_clear], atol=1e-3)


@pytest.mark.parametrize("origin", [[0, 0], [-300, 200], [200_000, -90_000]])
def test_ground_sensors_read_the_topmost_patch(origin):
    random = np.random.default_rng(abs(origin[0]))

    def points(count):
        return (origin + random.uniform(-50, 550, (count, 2))).round().tolist()

    patches = []
    for _ in range(4):
        patches += [{"points": points(5)}, {"at": points(1)[0], "radius": 70}, {"line": points(4), "width": 15}]
    for patch in patches:
        patch["shade"] = round(random.uniform(), 2)

    def shade_at(places):
        shades = np.ones(len(places))
        for patch in patches:
            shades[covers(patch, places)] = patch["shade"]
        return shades

    text = json.dumps(patches).replace(":", " =")
    steps = episode(experiment(f"size = [500, 500]\norigin = {origin}\npatches = {text}"), WANDER)
    assert_agrees(shade_at, steps, origin, [500, 500])


def test_ground_sensors_read_a_pictures_pixels_under_the_patches():
    greys = np.random.default_rng(1).integers(0, 256, (30, 45), dtype=np.uint8)
    Image.fromarray(greys).save("floor.png")
    disc = {"at": [200, 100], "radius": 60}

    def shade_at(places):
        column, row = ((places.real + 20) // 10).astype(int), 29 - (places.imag // 10).astype(int)
        return np.where(covers(disc, places), 0.25, greys[row, column] / 255)

    world = """origin = [-20, 0]
ground = { file = "floor.png", mm_per_unit = 10 }
patches = [{ at = [200, 100], radius = 60, shade = 0.25 }]"""
    assert_agrees(shade_at, episode(experiment(world), WANDER), [-20, 0], [450, 300])


@pytest.mark.parametrize(
    ("mode", "colour", "shade"),
    [("RGBA", (0, 0, 0, 0), 1), ("RGB", (0, 255, 0), 0.715), ("I;16", 32768, 0.5), ("1", 0, 0), ("LA", (0, 128), 0.5)],
)
def test_a_pixel_counts_by_its_brightness_on_white(mode, colour, shade):
    Image.new(mode, (30, 30), colour).save("floor.png")
    steps = episode(experiment('ground = { file = "floor.png", mm_per_unit = 10 }'), "(wheels 0 0)")
    assert steps["ground0"][0] == pytest.approx(shade, abs=0.005)


def test_ground_noise_is_uniform():
    world = "size = [500, 500]\npatches = [{ at = [0, 0], radius = 2000, shade = 0.5 }]"
    _, read = readings(episode(experiment(world, "ground_noise = 0.2"), WANDER))
    assert [read.min(), read.mean(), read.max(), read.std()] == pytest.approx([0.3, 0.5, 0.7, 0.2 / 3**0.5], abs=0.005)


def test_a_folder_needs_its_picture_no_more():
    Image.fromarray(np.random.default_rng(2).integers(0, 256, (40, 40), dtype=np.uint8)).save("floor.png")
    write("e.toml", experiment('ground = { file = "floor.png", mm_per_unit = 10 }'))
    assert "own map or floor" in cli("check", "e.toml", "--preview", "floor.png", status=2).stderr
    cli("run", "e.toml", *SMALL, "--out", "first")
    os.remove("floor.png")
    cli("run", "first/experiment.toml", "--out", "again")
    assert outputs("again") == outputs("first")


def test_a_frame_shows_the_picture_the_right_way_up():
    greys = np.full((40, 40), 255, dtype=np.uint8)
    greys[:20, :20] = 0
    Image.fromarray(greys).save("floor.png")
    text = experiment('ground = { file = "floor.png", mm_per_unit = 10 }').replace("count = 1", "robot = [300, 100]")
    env = pytest.importorskip("gymnasium").make(
        "dungbeetle/Experiment-v0", experiment=write("e.toml", text), render_mode="rgb_array"
    )
    env.reset(seed=0)
    frame = env.render()
    quarter = len(frame) // 4
    assert frame[quarter, quarter].max() < 128 < frame[quarter, 3 * quarter].min()
    assert frame[3 * quarter, quarter].min() > 128


def test_a_hand_written_program_follows_the_line():
    write("follow.prog", "(if-dark-left (wheels 20 200) (if-dark-right (wheels 200 20) (wheels 250 250)))")
    assert "test: success in 100%" in cli("eval", "follow.prog", "--experiment", "line-following", "--trials", 2).stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"world.patches": [{"at": [0, 0]}]}, "a disc, a polygon or a line"),
        ({"world.patches": [{"at": [0, 0], "radius": 5, "shade": 255}]}, "shade"),
        ({"world.patches": [{"at": [5000, 0], "radius": 5}]}, "outside the world"),
        ({"world.patches": [{"line": [[0, 0]], "width": 5}]}, "at least 2"),
        ({"world.patches": [{"at": [0, 0], "radius": 5}] * 10_001}, "limit"),
        ({"world.ground": {"file": "none.png", "mm_per_unit": 1}}, "cannot read"),
        ({"world.ground": {"file": "huge.png", "mm_per_unit": 1}}, "4001 x 4000"),
        ({"world.ground": {"file": "floor.svg", "mm_per_unit": 1}}, "save it as"),
        ({"world.ground": {"file": "huge.png"}}, "mm_per_unit"),
        ({"world.ground": {"mm_per_unit": 1, "columns": 0, "pixels": "YwAA"}}, "no `file`"),
        ({"robot.ground": [{"at": [500, 0]}]}, "too far"),
    ],
)
def test_a_bad_floor_is_refused(settings, words):
    Image.new("1", (4001, 4000)).save("huge.png")
    with pytest.raises(ValueError, match=words):
        dungbeetle.Task("line-following", settings)
