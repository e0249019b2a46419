import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import threading
import time
import tty
from pathlib import Path

import numpy as np
import pytest
import serial
from conftest import COMMAND, cli, cli_json, rows, write

QUICK = ["--set", "episode.steps=5", "--set", "episode.step_ms=2", "--set", "search.budget=100", "--test-episodes", 1]


@contextlib.contextmanager
def emulator(*arguments):
    process = subprocess.Popen([*COMMAND, "emulate", *arguments, "-q"], stdout=subprocess.PIPE, text=True)
    try:
        yield process.stdout.readline().strip()
    finally:
        process.terminate()
        assert process.wait(timeout=10) == 0


class ScriptedRobot(contextlib.AbstractContextManager):
    """Answers like a Khepera, but passes each reply through `script(number, reply)`. `None` pulls the plug."""

    def __init__(self, script=lambda _, reply: reply, reading=0):
        self.ours, self.theirs = pty.openpty()
        tty.setraw(self.theirs)
        self.port, self.commands, self.running = os.ttyname(self.theirs), [], True
        self.thread = threading.Thread(target=self.serve, args=(script, reading))
        self.thread.start()

    def serve(self, script, reading):
        pending = b""
        while select.select([self.ours], [], [], 0.02)[0] or self.running:
            pending += os.read(self.ours, 99) if select.select([self.ours], [], [], 0)[0] else b""
            *lines, pending = pending.split(b"\n")
            for line in lines:
                self.commands.append(line.decode())
                reply = script(
                    len(self.commands), line[:1].lower() + b",%d" % reading * 8 * (line[:1] in b"NO") + b"\r\n"
                )
                if reply is None:
                    return os.close(self.ours)
                os.write(self.ours, reply)
        os.close(self.ours)

    def __exit__(self, *_):
        self.running = False
        self.thread.join()
        os.close(self.theirs)


def test_a_pyserial_client_drives_the_khepera():
    start = ["--set", "instances=[{ robot = [1000, 100, 0] }]"]
    with (
        emulator("obstacle-avoidance", "--lock-step", *start) as port,
        serial.Serial(port, 38400, stopbits=2, timeout=5) as line,
    ):

        def ask(command):
            line.write(command)
            return line.readline().decode()

        assert [ask(b"\nG,0,1000\r"), ask(b"A,3800,800,100\n"), ask(b"X\n"), ask(b"D,1\n")] == ["g\r\n", "a\r\n"] + [
            "z,Protocol error\r\n"
        ] * 2
        assert int(ask(b"N\r\n").split(",")[3]) < 7 and len(ask(b"O\n").split(",")) == 9 and ask(b"B\n").count(",") == 2
        # Three steps of 125 ms at 160 mm/s are 60 mm, or 750 ticks.
        assert [ask(b"D,20,20\n") for _ in range(3)] == ["d\r\n"] * 3
        assert [ask(b"E\n"), ask(b"H\n"), ask(b"N\n").split(",")[3]] == ["e,20,20\r\n", "h,750,1750\r\n", "1023"]


def test_the_e_puck_speaks_its_own_dialect_in_real_time():
    with emulator("obstacle-avoidance", "--set", "robot.model=e-puck") as port, serial.Serial(port, timeout=5) as line:
        line.write(b"P,0,0\nD,500,-500\n")
        assert [line.readline(), line.readline()] == [b"p\r\n", b"d\r\n"]
        time.sleep(0.1)
        line.write(b"S\nQ\nG,0,0\n")
        stop, encoders, unknown = (line.readline().decode().strip() for _ in range(3))
        left, right = map(int, encoders.split(",")[1:])
        assert (stop, unknown) == ("s", "z,Command not found") and left == -right >= 45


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
    with emulator("box-pushing", "--lock-step", "--instance", "5", "--set", "robot.noise=0") as port:
        cli("drive", pusher / "champion.json", "--port", port, "--lock-step", "--steps", 15, "--log", "log.csv")
    cli("replay", pusher / "champion.json", "--instance", 5, "--set", "robot.noise=0", "--out", "r.csv")
    columns = ["step", "left", "right", *(f"ir{sensor}" for sensor in range(8))]
    real, simulated = ([[row[name] for name in columns] for row in rows(path)[:15]] for path in ["log.csv", "r.csv"])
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


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_wheels(sent):
    with ScriptedRobot() as robot:
        arguments = ["drive", write("p.prog", "forward"), "--experiment", "obstacle-avoidance", "--steps", "99999"]
        process = subprocess.Popen([*COMMAND, *arguments, "--port", robot.port, "-q"], stderr=subprocess.DEVNULL)
        while "D,10,10" not in robot.commands and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(sent)
        assert process.wait(timeout=10) == 1
    assert robot.commands[-1] == "D,0,0" and "D,10,10" in robot.commands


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
