"""Work is never lost, and runs of different experiments are never mixed."""

import atexit
import fcntl
import json
import multiprocessing
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as xml
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dungbeetle
import pytest
from conftest import COMMAND, cli, cli_json, contents, outputs, rows, write

TASK = """[world]
size = [900, 900]
[robot]
model = "khepera"
[[instances]]
count = 2
[episode]
steps = 40
fitness = '''x(robot)
  - x(start(robot))'''
[search]
budget = 20_000
[study]
seeds = 3
trials = 2
"""
OTHER = ["--set", "episode.fitness=y(robot)"]
ENDLESS = ["--seeds", 1, "--set", "search.budget=1e13"]
RUN = "runs/arm-default/seed-{}/{}.json".format


def run(*arguments, out="out", **options):
    return cli("run", write("e.toml", TASK), "--out", out, *arguments, **options)


def start(*arguments):
    command = [*COMMAND, "run", write("e.toml", TASK), "--out", "out", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    atexit.register(process.kill)
    return process


def wait_for(path, process):
    while not Path(path).exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def interrupt(*arguments, after="out/experiment.toml"):
    process = start(*arguments)
    wait_for(after, process)
    time.sleep(0.4)
    process.send_signal(signal.SIGINT)
    assert "saved" in process.communicate(timeout=30)[1] and process.returncode == 1


def reseal(path, change):
    """Changes a sealed file as another version would have written it."""
    data = json.loads(Path(path).read_text())["data"]
    change(data)
    text = json.dumps(data)
    Path(path).write_text(f'{{"format": 2, "crc32": {zlib.crc32(text.encode())}, "data": {text}}}')


def test_a_run_of_another_experiment_is_neither_used_nor_overwritten():
    run()
    run(*OTHER, out="other")
    shutil.copy(f"other/{RUN(1, 'run')}", f"out/{RUN(1, 'run')}")
    before = contents("out")
    assert "another experiment" in run(status=2).stderr and contents("out") == before
    assert "seed-1" in cli("report", "out").stderr and {row["seed"] for row in rows("out/results.csv")} == {"0", "2"}

    for copy in ["other/experiment.toml", "other/runs/experiment.toml"]:
        os.remove(copy)
    before = contents("other")
    assert "another experiment" in run(out="other", status=2).stderr and contents("other") == before


def test_a_study_whose_folder_is_deleted_writes_nothing_into_the_next():
    first = start("--seeds", 100_000, "--threads", 1)
    wait_for(f"out/{RUN(0, 'run')}", first)
    first.send_signal(signal.SIGSTOP)
    shutil.rmtree("out")
    run(*OTHER)
    before = outputs("out")
    first.send_signal(signal.SIGCONT)
    first.communicate(timeout=60)
    assert first.returncode == 1
    run(*OTHER, "--replace")
    assert outputs("out") == before


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data["run"]["origin"].update(numerics=99),
        lambda data: data["run"]["origin"].update(experiment="0"),
        lambda data: data.update(state={"something": "new"}),
    ],
    ids=["numerics", "experiment", "state"],
)
def test_a_checkpoint_that_cannot_be_resumed_is_never_overwritten(change):
    interrupt(*ENDLESS)
    reseal(f"out/{RUN(0, 'checkpoint')}", change)
    before = contents("out")
    assert "Nothing was overwritten" in run(*ENDLESS, status=2).stderr and contents("out") == before


def test_the_best_so_far_can_be_used_whatever_became_of_the_search():
    interrupt(*ENDLESS)
    assert json.loads(Path("out/champion.json").read_text())["unfinished"]
    expected = cli_json("eval", "out/champion.json")
    os.remove("out/champion.json")
    reseal(f"out/{RUN(0, 'checkpoint')}", lambda data: data.update(state=None))
    for path in ["out", "out/champion.json", "out/runs/arm-default/seed-0", f"out/{RUN(0, 'checkpoint')}"]:
        done = cli("eval", path, "--json")
        assert json.loads(done.stdout) == expected and expected["fitness"] > 100 and "unfinished" in done.stderr
    assert "unfinished" in cli("replay", "out", "--out", "r.svg").stderr
    assert "unfinished" in cli("report", "out").stdout and "unfinished" in Path("out/report.html").read_text()
    assert not Path("out/results.csv").exists()


def test_long_episodes_long_scoring_and_a_lock_all_give_way_to_ctrl_c():
    crawl = "robot.lasers=[" + ", ".join(f"{{ direction = {degrees}, range = 900 }}" for degrees in range(360)) + "]"
    interrupt(*ENDLESS, "--set", "episode.steps=1000000", "--set", crawl)
    shutil.rmtree("out")
    interrupt("--seeds", 1, "--set", "study.trials=1000000", "--set", "instances=[{ count = 200 }]")
    state = json.loads(Path(f"out/{RUN(0, 'checkpoint')}").read_text())["data"]["state"]
    assert state["pending"] is None and state["tallies"][0]["episodes"] > 0
    with open("out/runs/.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = start()
        assert "waiting" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=30)[1]


@pytest.mark.parametrize("pool", ["ThreadPoolExecutor", "ProcessPoolExecutor"])
def test_ctrl_c_on_an_executor_stops_it_and_keeps_the_work(pool):
    script = f"""import concurrent.futures as futures, dungbeetle
if __name__ == "__main__":
    with futures.{pool}(1) as executor:
        dungbeetle.run("e.toml", {{"search.budget": 1e13}}, seeds=1, out="out", executor=executor)"""
    write("e.toml", TASK)
    process = subprocess.Popen([sys.executable, write("script.py", script)], stderr=subprocess.PIPE, text=True)
    wait_for(f"out/{RUN(0, 'checkpoint')}", process)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
    assert cli_json("eval", "out/champion.json")["fitness"] > 100


def test_runs_in_slices_give_the_same_bytes_and_forked_workers_do_not_keep_the_lock():
    long = {"search.budget": 60_000_000}
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        for seeds in [1, 2]:
            dungbeetle.run(write("e.toml", TASK), long, seeds=seeds, out="out", executor=executor)
    dungbeetle.run("e.toml", long, seeds=2, out="local")
    assert outputs("out") == outputs("local")


def test_a_report_without_runs_or_without_room_changes_nothing():
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    run("--seeds", 30)
    before = contents("out")
    assert "File too large" in cli("report", "out", status=1, preexec_fn=little_room).stderr
    assert contents("out") == before
    shutil.rmtree("out/runs/arm-default")
    before = contents("out")
    assert "missing seeds 0 to 29" in cli("report", "out", status=1).stderr and contents("out") == before


def test_a_study_in_runs_does_not_make_the_folder_around_it_a_study():
    run(out="runs")
    write("results.csv", "mine")
    assert "results.csv" in run(out=".", status=2).stderr and "no study" in cli("report", ".", status=2).stderr
    assert "results.csv" in run("--replace", out=".", status=2).stderr and Path("results.csv").read_text() == "mine"
    assert "another study" in run(*OTHER, "--replace", out="runs/runs", status=2).stderr


@pytest.mark.parametrize("command", [["report", "out"], ["run", "e.toml", "--out", "out"]])
@pytest.mark.parametrize("copy", ["out/runs/experiment.toml", "out/experiment.toml"])
def test_a_file_that_is_cut_short_or_missing_is_named_and_made_again(command, copy):
    run()
    before = contents("out")
    write(copy, Path(copy).read_text().split("seeds = 3")[0])
    os.remove(f"out/{RUN(2, 'champion')}")
    named = cli(*command).stderr
    assert copy in named and RUN(2, "champion") in named and contents("out") == before


def test_another_runs_champion_is_named_and_made_again():
    run()
    before = contents("out")
    shutil.copy(f"out/{RUN(1, 'champion')}", f"out/{RUN(0, 'champion')}")
    assert "another run's" in cli("report", "out").stderr and contents("out") == before


def test_a_refusal_shows_the_ways_on_and_replace_removes_only_our_files():
    run()
    more = ["--set", "search.budget=30000"]
    advice = re.search(r"--set '(.*)'", run(*more, status=2).stderr)[1]
    run(*more, "--set", advice, out="further")
    copies = [RUN("0-kept", "champion"), "runs/arm-default-backup/seed-0/run.json"]
    mine = [write(f"out/{path}", "mine") for path in ["notes.txt", "figures/mine.svg", RUN(2, "mine"), *copies]]
    run(*more, "--seeds", 1, "--replace")
    run(*more, "--seeds", 1, out="fresh")
    assert contents("out") == {**contents("fresh"), **{path.removeprefix("out/"): b"mine" for path in mine}}


def test_the_same_file_with_windows_line_ends_is_the_same_experiment():
    run()
    before = contents("out")
    Path("crlf.toml").write_text(TASK, newline="\r\n")
    cli("run", "crlf.toml", "--out", "out")
    assert contents("out") == before


def test_names_stay_distinct_and_figures_well_formed():
    names = ["+1", "'+1", "''+1", "a\uffff"]
    arms = [{"name": name, "set": {"search.sigma": 0.1 + index}} for index, name in enumerate(names)]
    instances = [{"name": name, "robot": [400, 400, 0]} for name in names]
    result = dungbeetle.run(write("e.toml", TASK), {"study.arms": arms, "instances": instances}, out="out")
    assert len({row["arm"] for row in rows("out/results.csv")}) == 4
    assert set(result["arm"]) == set(result["instance"]) == set(result.history["arm"]) == set(names)
    assert len([xml.parse(path) for path in Path("out").rglob("*.svg")]) > 5


def test_the_history_of_very_many_generations_stays_small():
    run("--seeds", 1, "--set", "search={ method = 'hill-climb', budget = 2e6 }", "--set", "episode.steps=1")
    history = rows("out/history.csv")
    assert len(history) < 6000 and int(history[-1]["generation"]) > 140_000
    assert sum(bool(row["train"]) for row in history) > 50 and sum(map(len, contents("out").values())) < 3e6
