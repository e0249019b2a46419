"""What any release has stored still opens, and keeps its meaning."""

import json
import shutil
from pathlib import Path

import dungbeetle
import pytest
import tomli
from conftest import SMALL, cli, cli_json, contents, outputs, rows, write

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("name", ["format-1", "format-1-arms", "format-2"])
def test_a_finished_study_opens_whole(name):
    shutil.copytree(STORED / name, "out")
    before = contents("out")
    del before["summary.json"]
    for command in [["report", "out"], ["run", "out/experiment.toml", "--out", "out"]]:
        done = cli(*command, "--json")
        assert not json.loads(done.stdout)["missing"] and before.items() <= contents("out").items(), done.stderr
    champions = list(Path("out").glob("runs/*/*/champion.json"))
    for path in champions:
        champion = json.loads(path.read_text())
        assert cli_json("eval", path, "--trials", 2, "--seed", champion["seed"])["fitness"] == champion["fitness"]
    assert len(champions) >= 2


def test_a_run_of_format_1_whose_champion_names_another_experiment_is_left_out():
    shutil.copytree(STORED / "format-1", "out")
    path = Path("out/runs/arm-network/seed-0/champion.json")
    champion = json.loads(path.read_text())
    champion["experiment"]["episode"]["fitness"] += " + 1000"
    path.write_text(json.dumps(champion))
    done = cli("report", "out", "--json")
    assert "another experiment" in done.stderr and json.loads(done.stdout)["missing"][0]["arm"] == "network"


def test_arms_that_format_1_scored_on_tasks_of_their_own_are_not_compared():
    shutil.copytree(STORED / "format-1-arms", "out")
    assert [each["arm"] for each in cli_json("report", "out")["comparisons"]] == ["program", "ga", "same"]


@pytest.mark.parametrize(("name", "more"), [("format-1", ["--seeds", 2]), ("format-1-unfinished", [])])
def test_runs_of_other_numerics_are_neither_added_to_nor_finished(name, more):
    shutil.copytree(STORED / name, "out")
    before = contents("out")
    assert "another version" in cli("run", "out/experiment.toml", "--out", "out", *more, status=2).stderr
    assert contents("out") == before


def test_an_experiment_of_format_1_runs_again_in_a_new_folder():
    cli("run", STORED / "format-1/experiment.toml", "--out", "new")
    assert cli_json("run", "new/experiment.toml", "--out", "new", "--seeds", 2)["numerics"] > 1
    # The search has changed, but the robot and the starts have not.
    old_champion = STORED / "format-1/runs/arm-network/seed-0"
    scores = cli_json("eval", old_champion, "--experiment", "new/experiment.toml", "--trials", 2)["instances"]
    old_rows = [row for row in rows(STORED / "format-1/results.csv") if row["arm"] == "network"]
    assert scores == {row["instance"]: float(row["fitness"]) for row in old_rows}


def test_a_checkpoint_of_format_1_gives_up_its_best_controller_under_every_method():
    shutil.copytree(STORED / "format-1-unfinished", "out")
    before = contents("out")
    checkpoints = list(Path("out").glob("runs/*/*/checkpoint.json"))
    for path in checkpoints:
        done = cli("eval", path, "--trials", 3, "--json")
        history = json.loads(path.read_text())["data"][1]["learner"]["history"]
        scored = json.loads(done.stdout)
        assert "unfinished" in done.stderr and scored["fitness"] != 0
        # The search's own last estimate is a little optimistic.
        assert not history or scored["fitness"] == pytest.approx(history[-1]["standing"]["best"], rel=0.3), path
    assert len(checkpoints) == 8 and "unfinished" in cli("report", "out").stdout
    assert json.loads(Path("out/champion.json").read_text())["unfinished"]
    assert before.items() <= contents("out").items()


def test_a_later_format_is_refused():
    assert "format 3" in cli("eval", write("new.json", json.dumps({"format": 3})), status=2).stderr


def test_a_stored_robot_holds_every_value_and_needs_no_model():
    cli("run", "box-pushing", *SMALL, "--set", "robot.wheel_base=48", "--out", "out")
    text = Path("out/experiment.toml").read_text()
    robot = tomli.loads(text)["robot"]
    assert robot == json.loads(Path("out/champion.json").read_text())["experiment"]["robot"]
    assert (robot["radius"], robot["wheel_base"], len(robot["ir"]), len(robot["ir_rays"])) == (27.5, 48, 8, 3)
    cli("run", write("renamed.toml", text.replace("khepera-sim2", "long-forgotten")), "--out", "again")
    assert outputs("again")["history.csv"] == outputs("out")["history.csv"]
    edited = write("edited.toml", text.replace("khepera-sim2", "khepera", 1))
    assert "robot.copied" in cli("check", edited, status=2).stderr


@pytest.mark.parametrize("stored", ["out", STORED / "format-1"])
@pytest.mark.parametrize("settings", [{"robot.model": "khepera-2"}, {"robot.radius": 20}])
def test_a_setting_changes_a_stored_robot_as_it_would_the_original(stored, settings):
    cli("run", STORED / "format-1/experiment.toml", "--out", "out")
    original = tomli.loads((STORED / "format-1/experiment.toml").read_text())
    del original["format"], original["study"]

    def robot(experiment):
        resolved = tomli.loads(dungbeetle._inputs.resolve(experiment, settings))["robot"]
        return {key: value for key, value in resolved.items() if key != "copied"}

    assert robot(Path(stored, "experiment.toml")) == robot(original)
