import math
import resource
import shlex
import shutil
import struct
import zlib
from pathlib import Path

import dungbeetle
import numpy as np
import pytest
import tomli
from conftest import ROOT, cli, cli_json, rows, write
from dungbeetle._inputs import resolve
from PIL import Image

# An L of free space, wider at the bottom. The top row comes first.
FREE = np.zeros((30, 40), dtype=bool)
FREE[2:28, 2:12] = FREE[18:28, 2:38] = True
CORNERS = {(20, 20), (380, 20), (380, 120), (120, 120), (120, 280), (20, 280)}


def experiment(file, scale=None, instances="count = 1"):
    scale = f", mm_per_unit = {scale}" if scale else ""
    text = f'world.map = {{ file = "{file}"{scale} }}\nrobot.model = "khepera"\n'
    text += 'episode = { steps = 400, fitness = "0" }\n'
    return write("e.toml", text + (f"[[instances]]\n{instances}" if instances else ""))


def world(*arguments, **options):
    return tomli.loads(resolve(experiment(*arguments, **options), None))


def corners(stored):
    return {tuple(point) for ring in stored["world"]["floor"] for point in ring}


def grey(dark=0, light=255, dtype=np.uint8):
    return np.where(FREE, light, dark).astype(dtype)


def ascii_picture(header, values):
    text = header + "\n".join(" ".join(map(str, row)) for row in values) + "\n"
    return lambda path: Path(path).write_text(text, encoding="utf-8-sig", newline="\r\n")


SAVERS = {
    "plain.png": Image.fromarray(grey()).save,
    "Un plan é.PNG": Image.fromarray(np.dstack([grey(90), grey(20), grey(60, 200)])).save,
    "deep.png": Image.fromarray(grey(3000, 65535, np.uint16)).save,
    "palette.png": Image.fromarray(grey()).convert("RGB").quantize(4).save,
    "clear.png": Image.fromarray(np.dstack([grey(0, 0)] * 3 + [grey(255, 0)])).save,
    "binary.pgm": Image.fromarray(grey()).save,
    "binary.pbm": Image.fromarray(FREE).save,
    "text.PGM": ascii_picture("P2\n# made by hand\n40 30\n15\n", grey(0, 15)),
    "text.pbm": ascii_picture("P1\n# black is 1\n40 30\n", grey(1, 0)),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_to_save_a_picture_gives_the_same_upright_outline(name):
    SAVERS[name](name)
    assert corners(world(name, 10)) == CORNERS


@pytest.mark.parametrize(("negate", "threshold"), [("0", 0.196), ("false", 0.25), ("1", 0.25), ("true", 0.196)])
def test_a_ros_map_keeps_its_frame_and_starts_stay_in_known_space(negate, threshold):
    pixels = grey(205, 254)
    Image.fromarray(255 - pixels if negate in ("1", "true") else pixels).save("my map.pgm")
    text = f"image: my map.pgm\nresolution: 0.01\norigin: [-1, 2, 0]\nnegate: {negate}\n"
    text += f"occupied_thresh: 0.65\nfree_thresh: {threshold}\n"
    Path("map.YAML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert corners(world("map.YAML")) == {(x - 1000, y + 2000) for x, y in CORNERS}
    settings = {"episode.measures": ["x(start(robot)) + 1000", "y(start(robot)) - 2000"], "episode.steps": 1}
    task = dungbeetle.Task(experiment("map.YAML", instances="count = 300"), settings)
    x, y = task.evaluate(np.zeros((1, task.genome_size)), measures=True)[1][0].T
    assert FREE[(30 - y / 10).astype(int), (x / 10).astype(int)].all() and x.max() > 300 and y.max() > 200


def test_the_three_maze_dialects_agree_and_bring_their_start_and_goal():
    walls = "0 0 100 0\n100 0 100 80\n100 80 0 80\n0 80 0 0\n0 30 60 30\n"
    headers = [
        "5\n10 70\n90\n10 10\n",
        "0\n400\n5\n10 70\n90\n10 10\n50 50\n",
        "# walls\n5\n# start\n10 70\n90\n10 10\n\n",
    ]
    found = [world(write("maze.txt", header + walls), 10, instances=None) for header in headers]
    assert found[0] == found[1] == found[2] and found[0]["world"]["walls"][4]["points"] == [[0, 500], [600, 500]]
    assert (found[0]["instances"][0]["robot"], found[0]["instances"][0]["goal"]) == ([100, 100, -90], [100, 700])
    assert "cut short" in cli("check", experiment(write("maze.txt", headers[0] + walls[:-8])), status=2).stderr


def ros_map(**changes):
    keys = {"image": "hall.pgm", "resolution": 0.01, "origin": "[0, 0, 0]", "free_thresh": 0.196, **changes}
    return write("hall.yaml", "".join(f"{key}: {value}\n" for key, value in keys.items()))


@pytest.mark.parametrize(
    "changes",
    [
        {"image": "/no/such/folder/hall.pgm"},
        {"image": r"C:\maps\hall.pgm"},
        {"image": "maps/hall.pgm"},
        {"image": "hall.gif"},
        {"image": "hall.bmp"},
        {"image": "hall.jpg", "free_thresh": 0.25},
        {"origin": "[0.000000, 0.000000, nan]"},
        {"origin": "[0, 0, -nan]"},
        {"origin": "[0, 0, .nan]"},
        {"free_thresh": 0},
    ],
)
def test_a_ros_map_opens_as_tools_write_it(changes):
    for extension in ["pgm", "gif", "bmp", "jpg"]:
        Image.fromarray(grey(205)).save(f"hall.{extension}")
    assert corners(world(ros_map(**changes))) == CORNERS


def test_an_image_that_exists_where_it_is_named_comes_before_the_one_beside():
    Path("elsewhere").mkdir()
    Image.fromarray(grey()).save("elsewhere/hall.pgm")
    Image.fromarray(grey(255)).save("hall.pgm")
    assert corners(world(ros_map(image=Path("elsewhere/hall.pgm").resolve()))) == CORNERS


def test_the_size_of_a_turned_or_scaled_map_is_rounded():
    Image.fromarray(grey()).save("hall.pgm")
    assert "488.647 x 439.438 mm" in cli("check", experiment(ros_map(origin="[1.1, 2.3, 0.43]"))).stdout
    stored = world(write("maze.txt", "2 50 50 0 60 60\n3 3 103 3\n3 3 3 103\n"), 3.3)["world"]
    assert (stored["origin"], stored["size"]) == ([9.9, 9.9], [330, 330])


BOX_MAZE = "0 0 100 0\n100 0 100 80\n100 80 0 80\n0 80 0 0\n"


@pytest.mark.parametrize(("before", "after"), [("400\n", ""), ("0\n400\n", ""), ("", "50 50\n"), ("400\n", "50 50\n")])
def test_a_maze_header_may_have_any_of_its_optional_parts(before, after):
    # The start's y equals the wall count, so that two headers of 8 numbers add up.
    stored = world(write("maze.txt", f"{before}4\n30 4\n0\n70 60\n{after}{BOX_MAZE}"), 10, instances=None)
    assert (stored["instances"][0]["robot"], stored["instances"][0]["goal"]) == ([300, 760, 0], [700, 200])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4 30 4 0 70 60 50 50\n" + BOX_MAZE, "ambiguous"),
        ("0\n400\n4\n30 9\n0\n70 60\n5 5\n" + BOX_MAZE[:-4], "cut short"),
    ],
)
def test_a_maze_header_is_not_guessed(text, cause):
    assert cause in cli("check", experiment(write("maze.txt", text)), status=2).stderr


GRID = "type octile\nheight 3\nwidth 5\nmap\n.GS.T\n.@..W\n....O\n"


def test_a_moving_ai_grid_keeps_its_square_cells():
    stored = world(write("level.map", GRID), 200)
    assert stored["world"]["size"] == [1000, 600]
    assert corners(stored) == {(x, y) for x in (0, 800) for y in (0, 600)} | {
        (x, y) for x in (200, 400) for y in (200, 400)
    }


MOUSE = """\
o---o---o---o
| G   G     |
o   o   o   o
| G   G |   |
o---o---o   o
|     S     |
o---o---o---o
"""


@pytest.mark.parametrize(("text", "scale"), [(MOUSE, None), ("Final\n\n" + MOUSE.replace("o", "+"), 90)])
def test_a_micromouse_maze_brings_its_start_and_goal(text, scale):
    stored = world(write("final.txt", text), scale, instances=None)
    cell = scale or 180
    walls = [[[x / cell, y / cell] for x, y in wall["points"]] for wall in stored["world"]["walls"]]
    assert stored["world"]["size"] == [3 * cell] * 2 and len(walls) == 15
    assert all(wall in walls for wall in [[[0, 1], [1, 1]], [[1, 1], [2, 1]], [[2, 1], [2, 2]]])
    assert stored["instances"][0]["robot"] == [1.5 * cell, 0.5 * cell, 0]
    assert stored["instances"][0]["goal"] == [cell, 2 * cell]


@pytest.mark.parametrize(
    ("name", "text", "scale", "cause"),
    [
        ("level.map", GRID, None, "mm_per_unit"),
        ("level.map", GRID[:-6], 200, "cut short"),
        ("level.map", GRID.replace("@", "?"), 200, "line 6: '?'"),
        ("level.map", GRID.replace("@", "@@"), 200, "line 6 has 6 cells"),
        ("final.txt", MOUSE[:-14], None, "cut short"),
        ("final.txt", MOUSE[:-56], None, "cut short"),
        ("final.txt", MOUSE.replace("G |", "G| "), None, "line 4, column 8"),
        ("plan.svg", "<svg", None, "not an SVG"),
    ],
)
def test_a_faulty_text_map_is_refused_with_its_cause(name, text, scale, cause):
    assert cause in cli("check", experiment(write(name, text), scale), status=2).stderr


def test_a_khepera_simulator_world_is_upright_with_its_lit_lamps():
    # Pixels 32 to 63 across and 10 to 59 down are solid, in sign-extended words.
    words = ["ffffffffffffffff" if 510 <= index < 560 else "0" for index in range(8000)]
    write("room.world", "1,1\nbrick\n0\nlamp\n0\ncork\n0\n" + ",".join(words) + ",1,100,200,0,1\n3,5,5,0,0\n")
    stored = world("room.world")
    assert stored["world"]["lights"] == [{"at": [100, 800]}]
    assert corners(stored) == {(x, y) for x in (64, 128) for y in (880, 980)} | {
        (x, y) for x in (0, 1000) for y in (0, 1000)
    }


@pytest.mark.parametrize("slope", [1, 0.31, 0.07])
def test_a_one_pixel_diagonal_is_closed_and_does_not_snag(slope):
    free = np.ones((200, 200), dtype=bool)
    free[199 - (10 + slope * np.arange(190)).astype(int), np.arange(190)] = False
    Image.fromarray(free[:, :190]).save("wall.png")
    # Heading into the wall at 40 degrees, it can only go on by sliding.
    start = f"robot = [60, {200 + 60 * slope}, {math.degrees(math.atan(slope)) - 40}]"
    cli("replay", write("p.prog", "forward"), "--experiment", experiment("wall.png", 10, start), "--out", "r.csv")
    x, y = np.array([[float(row["x"]), float(row["y"])] for row in rows("r.csv")]).T
    assert (y > 100 + slope * x + 15).all() and math.hypot(x[-1] - x[0], y[-1] - y[0]) > 900


def test_what_is_too_large_or_cut_short_is_refused_within_a_gigabyte():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0))
    Path("huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"0")) + chunk(b"IEND", b"")
    )
    Path("huge.pgm").write_bytes(b"P5\n60000 60000\n255\n0")
    Image.fromarray(np.random.default_rng(0).random((3000, 3000)) > 0.5).save("noise.pbm")
    Image.fromarray(grey()).save("cut.pgm")
    Path("cut.pgm").write_bytes(Path("cut.pgm").read_bytes()[:-200])
    write("many.txt", "200001 1 1 0 2 2\n" + "0 0 90 90\n" * 200_001)
    for name, cause in [
        ("huge.png", "limit"),
        ("huge.pgm", "limit"),
        ("noise.pbm", "limit"),
        ("cut.pgm", "cut short"),
        ("many.txt", "limit"),
    ]:
        cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))}
        assert cause in cli("check", experiment(name, 10), "--threads", 2, status=2, **cap).stderr


def test_the_preview_is_drawn_even_when_a_start_does_not_fit():
    Image.fromarray(grey()).save("plan.png")
    done = cli("check", experiment("plan.png", 10, "robot = [300, 250, 0]"), "--preview", "p.png", status=2)
    assert "known free space" in done.stderr and len(Image.open("p.png").convert("RGB").getcolors(10**6)) > 20


@pytest.mark.parametrize(("name", "least"), [("light-seeking", -150), ("wall-following", 0.6), ("e-puck-lab", 0.7)])
def test_the_example_tasks_learn(name, least):
    summary = cli_json("run", ROOT / f"examples/tasks/{name}.toml", "--set", "study.trials=3")
    assert summary["arms"][0]["test"]["mean"] > least


def test_the_tutorials_commands_run():
    shutil.copy(ROOT / "examples/tasks/room.png", ".")
    blocks = [block.split("\n", 1) for block in (ROOT / "docs/your-own-task.md").read_text().split("```")[1::2]]
    write("room.toml", "\n".join(text for language, text in blocks if language == "toml"))
    commands = [line for language, text in blocks if language == "sh" for line in text.splitlines()]
    for command in commands:
        cli(*shlex.split(command)[1:])
    assert len(commands) >= 5 and cli_json("eval", "runs/room/champion.json")["test"] > -150
