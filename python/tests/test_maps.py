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
import tomllib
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
    return tomllib.loads(resolve(experiment(*arguments, **options), None))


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
