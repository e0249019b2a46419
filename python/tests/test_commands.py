import json
import shutil
import xml.etree.ElementTree as xml
from pathlib import Path

import jsonschema
import pytest
import tomli
from conftest import ROOT, SMALL, cli, cli_json, outputs, rows, write
from PIL import Image, ImageSequence

BASE = """[world]
size = [500, 500]
[robot]
model = "khepera"
[[instances]]
robot = [250, 250, 0]
[episode]
steps = 20
fitness = "x(robot)"
"""


def test_the_main_job_learns_and_reports_fresh_scores(pusher):
    results = rows(pusher / "results.csv")
    assert [row["split"] for row in results] == ["train"] * 9 + ["test"] * 200
    scored = cli_json("eval", pusher / "champion.json", "--seed", 4, "--trials", 5)
    assert scored["instances"] == {row["instance"]: float(row["fitness"]) for row in results}
    assert scored["fitness"] > 280 and scored["steps"] == 209 * 5 * 100
    assert cli_json("eval", pusher / "champion.json", "--seed", 5, "--trials", 5)["fitness"] != scored["fitness"]
    assert int(rows(pusher / "history.csv")[-1]["steps"]) == int(results[0]["run_steps"]) <= 5e6


@pytest.mark.parametrize(
    "experiment",
    [
        ["box-pushing"],
        ["box-pushing", "--set", "search.method=ga"],
        ["maze", "--set", "search.method=cma-es"],
        ["light-pushing"],
    ],
)
def test_the_bytes_depend_on_neither_threads_nor_instruction_set(experiment):
    found = []
    # The variable is only a cap, so this takes the sets that the processor really has.
    caps = ["fallback", "neon", "avx2", "avx512"]
    sets = {cli_json("check", "maze", env={"DUNGBEETLE_SIMD": cap})["simd"] for cap in caps}
    for threads, simd in [(1, max(sets, key=caps.index)), *zip([2, 5, 3], sorted(sets), strict=False)]:
        arguments = ["--out", threads, "--threads", threads, "--seeds", 2, "--set", "search.budget=60000"]
        done = cli("run", *experiment, *arguments, "--set", "study.trials=1", env={"DUNGBEETLE_SIMD": simd})
        assert f"on {simd}." in done.stderr
        found.append(outputs(str(threads)))
    assert all(each == found[0] for each in found[1:])


def test_a_replay_is_the_first_trial_of_eval(pusher):
    champion = pusher / "champion.json"
    cli("replay", champion, "--instance", 5, "--seed", 7, "--out", "r.CSV")
    frames = [{key: float(value) for key, value in row.items()} for row in rows("r.CSV")]
    first, last = frames[0], frames[-1]
    assert len(frames) == 101 and (first["x"], first["y"], first["heading"]) == (500, 200, 90)
    box = complex(last["box_x"], last["box_y"])
    fitness = abs(box - complex(first["box_x"], first["box_y"])) - 0.5 * abs(box - complex(last["x"], last["y"]))
    assert cli_json("eval", champion, "--trials", 1, "--seed", 7)["instances"]["5"] == pytest.approx(fitness, abs=1e-3)

    cli("replay", champion, "--out", "r.svg")
    assert len(xml.parse("r.svg").findall(".//{*}use")) == 9
    cli("replay", champion, "--out", "r.gif")
    pictures = [frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(Image.open("r.gif"))]
    assert len(pictures) == 101 and len(set(pictures)) > 50


def test_every_preset_prints_checks_and_fits_the_schema():
    schema = cli_json("schema")
    for name in [preset["name"] for preset in cli_json("list")]:
        text = cli("init", name).stdout
        assert cli_json("check", write("mine.toml", text)) == cli_json("check", name)
        jsonschema.validate(tomli.loads(text), schema)
    for path in ROOT.glob("examples/*/*.toml"):
        jsonschema.validate(tomli.loads(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"world": {"sizee": [1, 1]}}, schema)


@pytest.mark.parametrize(
    ("old", "new", "line", "remedy"),
    [
        ("size", "sizee", 2, "did you mean `size`"),
        ("[500, 500]", "[500, -5]", 2, "from 1 to"),
        ("[500, 500]", "[500, 500, 1]", 2, "world.size"),
        ("[500, 500]", "[500, 500]\nbox = { radus = 3 }", 3, "did you mean `radius`"),
        ("[500, 500]", "[500, 500]\nwalls = [{ points = [[260, 0], [260, 500]] }]", 7, "overlaps a wall"),
        ("[500, 500]", "[500, 500]\nblocks = [{ points = [[0, 0], [900, 0], [0, 900]] }]", 7, "inside a block"),
        ('"khepera"', '"kepera"', 4, "did you mean `khepera`"),
        (
            '"khepera"',
            '"khepera"\nlasers = [{ direction = 20, range = 9 }]\n[controller]\nmirror = true',
            7,
            "laser0 has no mirror",
        ),
        ("[250, 250, 0]", "[250, 750, 0]", 6, "outside the world"),
        ("robot = [250, 250, 0]", "count = 100001", 5, "the limit is 100000"),
        ("steps = 20", 'steps = "many"', 8, "a whole number"),
        ("steps = 20", "steps = 20,", 8, "not valid TOML"),
        ("x(robot)", "x(robto)", 9, "did you mean `robot`"),
        ('"x(robot)"', '"1"\n[search]\ninfuse = ["7"]', 11, "use one of: 0"),
        ('"x(robot)"', '"1"\n[search]\nmethod = "cmaes"', 11, "did you mean `cma-es`"),
        ('"x(robot)"', '"1"\n[search]\nbudget = 10', 11, "give at least"),
        (
            '"x(robot)"',
            '"1"\n[study]\narms = [{ name = "a", set = { episode.stpes = 3 } }]',
            11,
            "did you mean `steps`",
        ),
    ],
)
def test_a_fault_is_named_with_its_file_its_line_and_a_remedy(old, new, line, remedy):
    write("parent.toml", BASE.replace(old, new))
    error = cli("run", write("child.toml", 'extends = "parent.toml"'), "--out", "out", status=2).stderr
    assert f"parent.toml:{line}:" in error and remedy in error and not Path("out").exists()


def test_extends_merges_sections_and_refuses_cycles():
    write("deep/a.toml", 'extends = "box-pushing"\nworld.box = false\nepisode.fitness = "y(robot)"')
    write("b.toml", 'extends = "deep/a.toml"\n[[instances]]\nrobot = [100, 100, 0]')
    found = cli_json("check", "b.toml", "--set", "world.size=[700, 1000]")
    assert (found["size"], found["segments"], found["instances"]) == ([700, 1000], 6, 1)
    write("deep/a.toml", 'extends = "../b.toml"')
    assert "cycle" in cli("check", "b.toml", status=2).stderr
    for number in range(40):
        write(f"{number}.toml", f'extends = "{number + 1}.toml"')
    assert "the limit is 32" in cli("check", "0.toml", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_give_the_same_result(encoding, pusher):
    for name, text in [
        ("é x.TOML", BASE),
        ("P.PROG", "(if-front left\n forward)"),
        ("C.JSON", (pusher / "champion.json").read_text()),
    ]:
        write(f"clean/{name}", text)
        Path(name).write_text(text, encoding=encoding, newline="\r\n")
    for command in [["P.PROG", "--experiment", "é x.TOML"], ["C.JSON", "--trials", 1]]:
        assert cli_json("eval", *command) == cli_json("eval", *command, cwd="clean")


def test_a_bad_program_is_refused_with_its_position():
    for text, place in [("(if-front\n  left froward)", "p.prog:2:8"), ("(prog3 " * 200_000, "p.prog:1:")]:
        assert place in cli("eval", write("p.prog", text), "--experiment", "box-pushing", status=2).stderr


def test_scores_that_are_not_finite_never_win_and_are_reported():
    trap = ["--set", "episode.fitness=x(robot) / (x(robot) < 300)", "--set", "robot.noise=0"]
    done = cli("run", write("e.toml", BASE), *SMALL, *trap, "--out", "some", "--json")
    arm = json.loads(done.stdout)["arms"][0]
    assert arm["non_finite"] > 0 and 290 < arm["train"]["mean"] < 300 and "not finite" in done.stderr
    done = cli("run", "e.toml", *SMALL, "--set", "episode.fitness=0 / 0", "--out", "all", status=1)
    assert "no champion has a finite fitness" in done.stderr


def test_infused_files_are_stored_with_the_experiment(pusher):
    shutil.copy(pusher / "champion.json", "old.json")
    infused = ["--set", "search.infuse=[]", "--set", "search.infuse_files=[old.json]"]
    for method in ["auto", "ga", "cma-es"]:
        summary = cli_json("run", "box-pushing", *SMALL, *infused, "--set", f"search.method={method}", "--out", method)
        assert summary["arms"][0]["train"]["mean"] > 250, method
    assert (
        "controller.activation"
        in cli("check", "box-pushing", *infused, "--set", "controller.activation=tanh", status=2).stderr
    )
    Path("old.json").unlink()
    cli("run", "ga/experiment.toml", "--out", "again")
    assert outputs("again") == outputs("ga")


def test_the_method_alone_switches_a_preset():
    histories = set()
    for method in ["auto", "ga", "lexicase", "saw", "islands", "cma-es", "open-es", "hill-climb"]:
        settings = ["--set", "search.budget=1e6", "--set", "study.trials=1", "--set", f"search.method={method}"]
        arm = cli_json("run", "box-pushing", *settings, "--out", method)["arms"][0]
        assert 0 < arm["specialist_steps"] <= 500_000 and 900_000 < arm["steps"] <= 1_000_000
        histories.add(outputs(method)["history.csv"])
    assert len(histories) == 8


def test_either_kind_of_controller_learns_on_either_papers_task():
    def score(preset, kind, budget):
        settings = ["--set", f"controller.kind={kind}", "--set", f"search.budget={budget}", "--set", "study.trials=2"]
        return cli_json("run", preset, *settings, "--out", preset + kind, "--seeds", 4)["arms"][0]["test"]

    assert score("obstacle-avoidance", "program", 80_000)["measures"]["mean(bumped)"] < 0.05
    assert max(score("light-pushing", "program", 96_000)["measures"].values()) > 250
    assert score("obstacle-avoidance", "network", 1e6)["mean"] > -10_000
    assert score("light-pushing", "network", 1e6)["mean"] > 150
    # Programs choose among a few fixed moves, so they push poorly: 30 to 60, where driving straight scores 1.
    assert score("box-pushing", "program", 160_000)["mean"] > 30


def test_hardness_ranks_a_trap_first_and_samples_many_instances():
    trap = "[[instances]]\nname = 'trap'\nrobot = [40, 250, 90]\n[[instances]]\ncount = 200\nrobot = { x = 250 }\n"
    write("e.toml", BASE.replace("[[instances]]\nrobot = [250, 250, 0]\n", trap))
    found = cli_json("hardness", "e.toml", "--sample", 5, "--seeds", 1, "--out", "h")["instances"]
    assert [len(rank["on_each"]) for rank in found] == [5] * 5 and found[0]["name"] == "trap"
    # Twenty steps of 5 mm lead from x = 40 to at most 140, and from 250 to at most 350.
    assert 100 < found[0]["specialist"] <= 141 and 340 < found[-1]["specialist"] <= 351
    assert all(250 < rank["specialist"] <= 351 for rank in found[1:])
    assert all(rank["on_each"][0] <= 141 < min(rank["on_each"][1:]) for rank in found)
    assert xml.parse("h/hardness.svg").find(".//{*}circle/{*}title") is not None


def test_a_preview_and_an_export_leave_the_users_files_alone(pusher):
    Image.new("L", (50, 50), 255).save("room.png")
    mapped = ["--set", "world.map={ file = 'room.png', mm_per_unit = 10 }"]
    assert "own map" in cli("check", write("e.toml", BASE), *mapped, "--preview", "./room.png", status=2).stderr
    write("firmware/controller.c", "mine")
    assert "controller.c" in cli("export", pusher, "--out", "firmware", status=2).stderr
    assert Image.open("room.png").size == (50, 50) and Path("firmware/controller.c").read_text() == "mine"
    cli("export", pusher, "--out", "c")
    cli("export", pusher, "--out", "c")
