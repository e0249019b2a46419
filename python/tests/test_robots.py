import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import cli, cli_json, rows, write
from stand_ins import ScriptedRobot, emulator

QUICK = ["--set", "episode.steps=5", "--set", "episode.step_ms=2", "--set", "search.budget=100", "--test-episodes", 1]
E_PUCK = ["--set", "robot.model=e-puck"]
BANNER = b'\f\aWELCOME to the SerCom protocol on e-Puck\r\nthe EPFL education robot type "H" for help\r\n'


def drive(port, *options, status=0):
    """Three steps, logged in log.csv."""
    task = [write("p.prog", "forward"), "--experiment", "obstacle-avoidance"]
    line = ["--port", port, "--lock-step", "--steps", 3, "--log", "log.csv"]
    return cli("drive", *task, *line, *options, status=status)


def logged(column, log="log.csv"):
    return {int(row[column]) for row in rows(log)}


def test_learning_through_a_pseudo_terminal_improves_the_robot():
    scores, gains = [], []
    for seed in range(3):
        with emulator("obstacle-avoidance", "--lock-step") as port:
            short = ["--set", "search.budget=15000", "--seed", seed, "--out", seed]
            done = cli("run", "obstacle-avoidance", "--port", port, "--lock-step", *short)
        assert "robot minutes" in done.stderr.splitlines()[0] and "Control period" in done.stderr
        history = rows(f"{seed}/history.csv")
        assert int(history[-1]["steps"]) <= 15_000 <= len(rows(f"{seed}/log.csv"))
        scores.append(cli_json("eval", f"{seed}/champion.json", "--experiment", "obstacle-avoidance")["test"])
        gains.append(float(history[-1]["train"]) - float(history[0]["mean"]))
    # The median, since a run this short is sometimes unlucky. An untrained program scores about -20,000.
    assert sorted(scores)[1] > -12_000 and sorted(gains)[1] > 5000


def test_driving_over_the_line_gives_the_simulators_episode(pusher):
    # The emulated motors go up to 127. With that as the robot's top speed too, both round alike.
    robot = ["--set", "robot.noise=0", "--set", "robot.max_speed=127", "--set", "robot.speed_unit=0.63"]
    with emulator("box-pushing", "--lock-step", "--instance", "5", *robot) as port:
        cli("drive", pusher / "champion.json", *robot, "--port", port, "--lock-step", "--steps", 60, "--log", "log.csv")
    cli("replay", pusher / "champion.json", "--instance", 5, *robot, "--out", "r.csv")
    columns = ["step", "left", "right", *(f"ir{sensor}" for sensor in range(8))]
    real, simulated = ([[row[name] for name in columns] for row in rows(path)[:60]] for path in ["log.csv", "r.csv"])
    assert real == simulated


@pytest.mark.parametrize(
    ("script", "status"),
    [
        (lambda number, reply: time.sleep(0.7 * (number == 40)) or reply, 0),
        (lambda number, reply: b"\xff\x00?" + reply if number % 7 == 1 else reply, 0),
        (lambda number, reply: b"z,Protocol error\r\n" + reply if number % 23 == 0 else reply, 0),
        (lambda number, reply: reply[:5] if number == 40 else reply, 0),
        (lambda number, reply: b"" if number > 40 else reply, 1),
        (lambda number, reply: b"n" * 900 if number > 40 else reply, 1),
        (lambda number, reply: None if number > 40 else reply, 1),
    ],
    ids=["slow", "noisy", "chatty", "cut off", "silent", "babbling", "unplugged"],
)
def test_a_faulty_robot_costs_at_most_one_episode_and_is_told_to_stop(script, status, request):
    with ScriptedRobot(script) as robot:
        cli("run", "obstacle-avoidance", "--port", robot.port, *QUICK, "--out", "out", status=status)
    assert robot.commands[-1] == "D,0,0" or "unplugged" in request.node.name
    with ScriptedRobot() as second, ScriptedRobot() as unbroken:
        cli("run", "obstacle-avoidance", "--port", second.port, *QUICK, "--out", "out")
        cli("run", "obstacle-avoidance", "--port", unbroken.port, *QUICK, "--out", "unbroken")
    assert Path("out/history.csv").read_text() == Path("unbroken/history.csv").read_text()
    assert len(second.commands) <= len(unbroken.commands) - 40 + 13


def test_a_robot_that_takes_seconds_to_connect_and_prints_a_banner_is_waited_for():
    def script(number, reply):
        if number < 6:
            return b""
        if number == 6:
            for _ in range(5):
                robot.send(b"ROM of minirobot KHEPERA\r\n")
                time.sleep(0.15)
        return reply

    with ScriptedRobot(script) as robot:
        assert "0 commands were repeated" in drive(robot.port).stdout
    assert robot.commands.count("D,10,10") == 3


def test_a_robot_that_never_answers_is_given_up_with_the_likely_causes():
    with ScriptedRobot(lambda *_: b"\xf8\x80\r\n") as robot:
        message = drive(robot.port, "--baud", 19200, status=1).stderr
    assert "19200 baud. --baud must match the robot" in message and set(robot.commands) == {"D,0,0"}


def test_a_banner_in_mid_run_costs_no_try_and_a_lost_calibration_is_told():
    with ScriptedRobot(lambda number, reply: BANNER * 3 + reply if number == 5 else reply) as robot:
        done = drive(robot.port, *E_PUCK)
    assert "0 commands were repeated" in done.stdout and done.stderr.count("has restarted") == 1


def test_an_e_puck_is_calibrated_before_it_is_read_and_may_give_ten_values():
    def script(_, reply):
        if reply.startswith(b"k"):
            robot.send(b"k, Starting calibration - Remove any object in sensors range\r\n")
            time.sleep(1.7)
            return b"k, Calibration finished\r\n"
        return b"n,10,11,12,13,14,15,16,17,18,19\r\n" if reply.startswith(b"n") else reply

    with ScriptedRobot(script) as robot:
        done = drive(robot.port, *E_PUCK)
    assert robot.commands[:4] == ["D,0,0", "K", "N", "D,1000,1000"]
    assert (logged("ir0"), logged("ir7")) == ({10}, {17})
    assert "calibrates" in done.stderr and "warning" not in done.stderr


def test_firmware_without_calibration_drives_with_a_warning():
    with ScriptedRobot(lambda _, reply: b"z,Command not found\r\n" if reply.startswith(b"k") else reply) as robot:
        assert "uncalibrated" in drive(robot.port, *E_PUCK).stderr
    assert "D,1000,1000" in robot.commands


@pytest.mark.parametrize(("model", "reading"), [("khepera", -5), ("khepera-2", 1024), ("e-puck", 4096)])
def test_an_impossible_reading_is_never_used(model, reading):
    wrong = b"n,1,1,%d,1,1,1,1,1\r\n" % reading
    options = ["--set", f"robot.model={model}"]

    def once(_, reply):
        return wrong if reply.startswith(b"n") and robot.commands.count("N") == 2 else reply

    with ScriptedRobot(once) as robot:
        assert f"impossible reading {reading}" in drive(robot.port, *options).stderr
    assert logged("ir2") == {0}
    with ScriptedRobot(reading=reading) as robot:
        assert f"3 times: it gave the impossible reading {reading}" in drive(robot.port, *options, status=1).stderr
    assert {command for command in robot.commands if command.startswith("D")} == {"D,0,0"}


def test_a_reading_above_the_models_range_is_logged_as_it_is_and_scored_as_saturated():
    score = ["--set", "episode.fitness=mean(max(ir))", "--out", "out"]
    with ScriptedRobot(reading=3500) as robot:
        cli("run", "obstacle-avoidance", "--port", robot.port, *QUICK, *E_PUCK, *score)
    assert logged("ir0", "out/log.csv") == {3500}
    assert {float(row["train"]) for row in rows("out/history.csv")} == {2000}


def test_the_khepera_2_model_brings_its_protocol():
    fast = ["--baud", 115200]
    with emulator("obstacle-avoidance", "--lock-step", "--set", "robot.model=khepera-2") as port:
        drive(port, *fast, "--set", "robot.model=khepera-2", "--set", "episode.fitness=sum(lux[7])")
        assert "does not take 115200" in drive(port, *fast, status=2).stderr
    assert 450 < min(logged("lux7")) < 550


def test_an_e_puck_with_a_wall_between_two_sensors_backs_out():
    world = [*E_PUCK, "--set", "instances=[{ robot = [1062.9, 100, -120] }]"]
    # Steps this short leave it at the wall, whatever the program does.
    short = ["--set", "episode.step_ms=1", "--set", "episode.steps=10"]
    with emulator("obstacle-avoidance", "--lock-step", *world, *short) as port:
        cli("run", "obstacle-avoidance", "--port", port, "--lock-step", *QUICK, *world, *short, "--out", "out")
    assert [int(row["step"]) for row in rows("out/log.csv")[:21]] == list(range(21))


def test_a_stuck_robot_backs_out_on_the_budget():
    with ScriptedRobot(reading=1023) as robot:
        cli("run", "obstacle-avoidance", "--port", robot.port, *QUICK, "--set", "episode.steps=12", "--out", "out")
    moves = [command for command in robot.commands if command.startswith("D") and command != "D,0,0"]
    assert moves[12:17] == ["D,-10,-10"] * 5
    # The test phase is 8 episodes of 12 steps, each with its 10 of backing out.
    assert int(rows("out/results.csv")[0]["run_steps"]) == len(moves) - 8 * 22 <= 100


def test_the_operator_is_asked_for_each_reset_and_true_positions_are_refused():
    with ScriptedRobot() as robot:
        assert "`box`" in cli("run", "box-pushing", "--port", robot.port, status=2).stderr and not robot.commands
        arguments = ["run", "light-pushing", "--port", robot.port, *QUICK, "--out", "out"]
        assert cli(*arguments, input="\n" * 3, status=1).stderr.count("press Enter") == 4
        assert cli(*arguments, input="\n" * 99).stderr.count("press Enter") == 17 + 2
    assert "O" in robot.commands and robot.commands[-1] == "D,0,0"


DRIVER = """#include <stdio.h>
#include "controller.h"
int main(void) {
    controller_state state;
    controller_readings readings;
    float step;
    while (fread(&step, sizeof step, 1, stdin) == 1 && fread(&readings, sizeof readings, 1, stdin) == 1) {
        if (step == 0) controller_reset(&state);
        controller_wheels wheels = controller_step(&state, &readings);
        float speeds[2] = {(float)wheels.left, (float)wheels.right};
        fwrite(speeds, sizeof speeds, 1, stdout);
    }
    return 0;
}
"""


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("box-pushing", []),
        ("light-pushing", []),
        ("obstacle-avoidance", ["controller.kind=network", "controller.hidden=0", "robot.model=e-puck"]),
        ("light-pushing", ["controller.kind=network", "controller.activation=tanh", "controller.hidden=5"]),
        ("maze", ["robot.halts_on_contact=false", "robot.compass=true", "episode.until=false", "world.friction=0"]),
        ("hard-maze", ["controller.hidden=[6, 3, 5]", "controller.inputs=['laser', 'wheels']", "episode.until=false"]),
        (
            "obstacle-avoidance",
            ["controller={ kind = 'ctrnn', hidden = [3, 2], inputs = ['ir', 'wheels'] }", "robot.whole_speeds=false"],
        ),
        ("hard-maze", ["search.method=neat", "search.population=6", "episode.until=false"]),
        ("light-pushing", ["controller={ kind = 'ctrnn', cascade = true, mirror = false, hidden = 3 }"]),
    ],
)
def test_exported_c_gives_exactly_the_simulators_commands(preset, settings):
    settings = [
        part for setting in [*settings, "search.budget=100000", "study.trials=1"] for part in ["--set", setting]
    ]
    cli("run", preset, *settings, "--out", "out")
    cli("export", "out/champion.json", "--to", "c", "--out", "c")
    compiler = [
        "cc",
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Wshadow",
        "-Werror",
        "-O2",
        "-Ic",
        "c/controller.c",
    ]
    subprocess.run([*compiler, "c/self_test.c", "-o", "self"], check=True)
    subprocess.run(
        [*compiler, "-march=native", "-ffp-contract=fast", write("driver.c", DRIVER), "-o", "driver"], check=True
    )
    assert subprocess.run(["./self"]).returncode == 0

    champion = json.loads(Path("out/champion.json").read_text())
    champion["experiment"]["episode"]["steps"] = 100_000
    cli("replay", write("long.json", json.dumps(champion)), "--out", "r.csv")
    table = np.genfromtxt("r.csv", delimiter=",", names=True, dtype=np.float32)
    sensors = [name for name in table.dtype.names[6:] if not name.startswith("box")]
    given = np.column_stack([table[name] for name in ["step", *sensors]]).tobytes()
    speeds = np.frombuffer(subprocess.run(["./driver"], input=given, capture_output=True).stdout, np.float32).reshape(
        -1, 2
    )
    assert (
        np.array_equal(speeds, np.column_stack([table["left"], table["right"]])) and len(np.unique(speeds, axis=0)) > 1
    )


def test_the_simulator_does_not_finish_a_robots_run():
    with ScriptedRobot(lambda number, reply: None if number > 40 else reply) as robot:
        cli("run", "obstacle-avoidance", "--port", robot.port, *QUICK, "--out", "out", status=1)
    assert "real robot" in cli("run", "out/experiment.toml", "--out", "out", status=2).stderr
    cli("run", "out/experiment.toml", "--out", "out", "--set", "study.on_robot=false", status=2)
    assert not Path("out/results.csv").exists()
    with ScriptedRobot() as robot:
        cli("run", "out/experiment.toml", "--port", robot.port, "--test-episodes", 1, "--out", "out")
