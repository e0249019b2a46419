"""Where drawn starts lie."""

import re
import resource

import dungbeetle
import numpy as np
import pytest
import tomllib
from conftest import cli, write
from dungbeetle._inputs import resolve
from PIL import Image, ImageDraw

RADIUS = 27.5


def outline(left, bottom, right, top):
    return {"points": [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]}


def line(*points):
    return {"points": list(points)}


def experiment(world, **instance):
    parts = ["robot", *(["box"] if "box" in world else []), *(["goal"] if "goal" in instance else [])]
    measures = [f"start({axis}({part}))" for part in parts for axis in "xy"]
    return {
        "world": world if "map" in world else {"size": [2000, 2000], **world},
        "robot": {"model": "khepera"},
        "instances": [{"count": 200, **instance}],
        "episode": {"steps": 1, "fitness": "0", "measures": measures},
    }


def starts(world, **instance):
    """Indexed by instance, part and axis."""
    task = dungbeetle.Task(experiment(world, **instance))
    measures = task.evaluate(np.zeros((1, task.genome_size)), measures=True)[1][0]
    return measures.reshape(len(measures), -1, 2)


def within(places, left, bottom, right, top):
    return ((places > [left, bottom]) & (places < [right, top])).all(axis=-1)


BUILDING = (400, 400, 1600, 1600)
PILLAR = (600, 600, 950, 950)
PLAN = {"walls": [outline(*BUILDING), outline(*PILLAR)]}


def painted_plan():
    picture = Image.new("L", (200, 200), 255)
    for left, bottom, right, top in (BUILDING, PILLAR):
        ImageDraw.Draw(picture).rectangle([left / 10, 200 - top / 10, right / 10, 200 - bottom / 10], outline=0)
    picture.save("plan.png")
    return {"map": {"file": "plan.png", "mm_per_unit": 10}}


def plan_of_posts():
    def row(left, bottom, right, top):
        across = [[x, y] for x in range(left, right + 1, 50) for y in (bottom, top)]
        return across + [[x, y] for y in range(bottom, top + 1, 50) for x in (left, right)]

    return {"posts": [{"at": at, "radius": 3} for at in row(*BUILDING) + row(*PILLAR)]}


def plan_of_blocks():
    def sides(left, bottom, right, top):
        across = [outline(left, y - 5, right, y + 5) for y in (bottom, top)]
        return across + [outline(x - 5, bottom, x + 5, top) for x in (left, right)]

    return {"blocks": sides(*BUILDING) + sides(*PILLAR)}


@pytest.mark.parametrize("world", [lambda: PLAN, painted_plan, plan_of_posts, plan_of_blocks])
def test_robot_box_and_goal_are_in_the_building_and_not_in_its_pillar(world):
    places = starts({**world(), "box": {"radius": 15}}, goal={})
    assert within(places, *BUILDING).all() and not within(places, *PILLAR).any()
    assert (places.min(axis=0) < 500).all() and (places.max(axis=0) > 1500).all()


@pytest.mark.parametrize(
    "walls",
    [
        [outline(800, 800, 1300, 1300)],
        [outline(0, 0, 500, 600)],
        [outline(x, y, x + 350, y + 350) for x in (200, 800, 1400) for y in (200, 800, 1400)],
    ],
)
def test_a_field_with_hollow_obstacles_or_a_small_room_is_the_field(walls):
    places = starts({"walls": walls})
    assert not any(within(places, *wall["points"][0], *wall["points"][2]).any() for wall in walls)


def test_a_building_of_closed_rooms_gives_its_largest_room():
    walls = [outline(*BUILDING), line([400, 800], [1600, 800]), line([800, 400], [800, 1600])]
    assert within(starts({"walls": walls}), 800, 800, 1600, 1600).all()


@pytest.mark.parametrize(("door", "is_open"), [(2 * RADIUS - 1, False), (2 * RADIUS + 1, True)])
def test_a_door_counts_only_if_the_robot_fits_through(door, is_open):
    walls = [line([600, 0], [600, 900]), line([600, 900 + door], [600, 2000])]
    assert (starts({"walls": walls})[..., 0] < 600).any() == is_open


@pytest.mark.parametrize(
    "instance",
    [
        {"goal": [700, 700]},
        {"goal": [603, 603]},
        {"box": [620, 620], "goal": {}},
        {"robot": {"x": 700, "y": 700}, "goal": {}},
        {"robot": {"x": [650, 900], "y": [650, 900]}, "goal": {}},
        {"goal": {"x": [650, 900], "y": [650, 900]}},
    ],
)
def test_a_fixed_or_confined_part_decides_before_inside(instance):
    assert within(starts({**PLAN, "box": {"radius": 15}, "inside": [100, 100]}, **instance), *PILLAR).all()


def test_ranges_that_span_regions_keep_to_the_building_or_to_inside():
    strip = {"x": [0, 2000], "y": [650, 900]}
    places = starts(PLAN, robot=strip)
    assert within(places, 400, 650, 1600, 900).all() and not within(places, *PILLAR).any()
    assert not within(starts({**PLAN, "inside": [100, 100]}, robot=strip), *BUILDING).any()


def test_inside_finds_a_cupboard_in_the_largest_world():
    cupboard = (300_000, 200_000, 300_400, 200_400)
    world = {"size": [500_000] * 2, "walls": [outline(*cupboard)], "box": {"side": 40}, "inside": [300_010, 200_010]}
    assert within(starts(world, goal={}), *cupboard).all()


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ([400, 1000], "overlaps a wall"),
        ([1800, 1800], "inside a block"),
        ([-5, 100], "outside the world"),
        ([120, 120], "no room for the robot"),
        ("everywhere", "anywhere"),
    ],
)
def test_a_bad_inside_is_named_with_its_cause(inside, cause):
    walls = [outline(*BUILDING), outline(100, 100, 140, 140)]
    with pytest.raises(ValueError, match=rf"(?s)world\.inside.*{cause}"):
        starts({"walls": walls, "blocks": [outline(1700, 1700, 1900, 1900)], "inside": inside})


@pytest.mark.parametrize(
    "world",
    [
        {"walls": [outline(580, 580, 1420, 1420)]},
        {"floor": [outline(100, 100, 1900, 1900)["points"]], "walls": [outline(330, 330, 1670, 1670)]},
    ],
)
def test_an_unclear_world_offers_a_point_for_each_reading(world):
    with pytest.raises(ValueError, match="cannot tell") as refusal:
        starts(world)
    inner, outer = ([int(x), int(y)] for x, y in re.findall(r"world\.inside = \[(\d+), (\d+)\]", str(refusal.value)))
    corners = world["walls"][0]["points"]
    assert within(starts({**world, "inside": inner}), *corners[0], *corners[2]).all()
    assert not within(starts({**world, "inside": outer}), *corners[0], *corners[2]).any()


def test_ranges_that_are_walled_off_from_the_goal_are_refused_but_a_fixed_start_is_not():
    with pytest.raises(ValueError, match=r"(?s)robot is walled off.*anywhere"):
        starts(PLAN, robot={"x": [50, 300]}, goal=[1200, 1200])
    assert starts(PLAN, robot=[100, 100, 0], goal=[1200, 1200])[0].tolist() == [[100, 100], [1200, 1200]]


def test_anywhere_ignores_regions_and_a_start_in_the_region_does_not_move():
    anywhere = starts({**PLAN, "inside": "anywhere"})
    # Stored experiments rely on these draws. The first two are outside the building.
    pinned = [[303.51, 1889.50], [218.11, 918.22], [1382.27, 1453.51]]
    assert anywhere[:3, 0] == pytest.approx(np.array(pinned), abs=0.01)
    was_inside = within(anywhere, *BUILDING) & ~within(anywhere, *PILLAR)
    assert 30 < was_inside.sum() < 100 and (starts(PLAN)[was_inside] == anywhere[was_inside]).all()


def test_a_stored_experiment_draws_the_same_starts_without_its_picture():
    world = painted_plan()
    stored = tomllib.loads(resolve(experiment(world), None))["world"]
    assert not {"map", "inside"} & set(stored) and (starts(stored) == starts(world)).all()


def task_file(world, instance):
    rest = 'robot.model = "khepera"\nepisode = { steps = 1, fitness = "0" }\n'
    return write("e.toml", f"world = {{ {world} }}\ninstances = [{{ {instance} }}]\n{rest}")


def test_the_preview_tints_only_the_region_of_the_starts():
    world = "size = [2000, 1000], walls = [{ points = [[1500, 0], [1500, 1000]] }]"
    cli("check", task_file(world, "robot = [100, 100, 0]"), "--preview", "p.png")
    red, green, blue = np.array(Image.open("p.png").convert("RGB"), dtype=int)[150].T
    assert ((green > red + 10) & (green > blue + 10))[[300, 600, 700]].tolist() == [True, True, False]


def test_the_most_walls_and_instances_are_drawn_within_a_gigabyte():
    free = np.ones((1110, 1110), dtype=bool)
    for row, column in [(2, 2), (2, 3), (3, 2), (3, 3)]:
        free[row::5, column::5] = False
    Image.fromarray(free).save("pillars.png")
    file = task_file(
        'map = { file = "pillars.png", mm_per_unit = 450 }', "count = 99_999, split = 'test' }, { count = 1"
    )
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))}
    assert "197144 wall segments" in cli("check", file, "--threads", 2, **cap).stdout
