import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import COMMAND, write
from stand_ins import ScriptedRobot, wait_until

FORWARD = "D,10,10"
STOP = "D,0,0"
ENDLESS_RUN = ["run", "box-pushing", "--set", "search.budget=1e12", "--out", "out"]


@contextlib.contextmanager
def started(*arguments, ignoring=None):
    """The command, with every signal but `ignoring` as a terminal would leave it, whatever started the tests."""

    def prepare():
        for number in [signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM, signal.SIGTSTP]:
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    with subprocess.Popen([*COMMAND, *arguments, "-q"], stdout=subprocess.PIPE, preexec_fn=prepare) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def driving(robot, *options, steps=99999, ignoring=None):
    task = [write("p.prog", "forward"), "--experiment", "obstacle-avoidance", "--steps", str(steps)]
    with started("drive", *task, "--port", robot.port, *options, ignoring=ignoring) as process:
        wait_until(lambda: FORWARD in robot.commands)
        yield process


def wait_for_the_run():
    wait_until(Path("out/experiment.toml").exists)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1])
def test_a_signal_stops_the_wheels(sent):
    with ScriptedRobot() as robot, driving(robot) as process:
        process.send_signal(sent)
        assert process.wait(timeout=10) == 1
    assert robot.commands[-1] == STOP


def test_ctrl_z_stops_the_wheels_until_the_command_is_continued():
    with ScriptedRobot() as robot, driving(robot, "--json", steps=12) as process:
        process.send_signal(signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        time.sleep(1.5)
        assert robot.commands[-1] == STOP
        process.send_signal(signal.SIGCONT)
        assert json.loads(process.communicate(timeout=20)[0])["period"]["longest_ms"] < 1500
    assert robot.commands[-3:] == [FORWARD, "N", STOP]


def test_a_second_ctrl_c_ends_the_command_and_still_stops_the_wheels():
    # This robot falls silent once it moves, so the first Ctrl-C has to wait for replies.
    with ScriptedRobot(lambda number, reply: reply if number < 3 else b"") as robot, driving(robot) as process:
        process.send_signal(signal.SIGINT)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == -signal.SIGINT
    assert robot.commands[-1] == STOP


def test_ctrl_c_ends_the_wait_for_a_robot(capfd):
    with ScriptedRobot(lambda *_: b"") as robot:
        task = [write("p.prog", "forward"), "--experiment", "obstacle-avoidance"]
        with started("drive", *task, "--port", robot.port) as process:
            wait_until(lambda: robot.commands)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=20) == 1
    assert "interrupted before the first step" in capfd.readouterr().err


@pytest.mark.parametrize("ignored", [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP])
def test_an_ignored_signal_stays_ignored(ignored):
    with ScriptedRobot() as robot, driving(robot, steps=5, ignoring=ignored) as process:
        process.send_signal(ignored)
        assert process.wait(timeout=20) == 0
    assert robot.commands.count(FORWARD) == 5


def test_a_run_under_nohup_outlives_its_terminal_and_can_still_be_stopped():
    with started(*ENDLESS_RUN, ignoring=signal.SIGHUP) as process:
        wait_for_the_run()
        process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(timeout=1)
        process.terminate()
        assert process.wait(timeout=20) == 1


def test_without_a_robot_other_signals_do_what_they_always_do():
    with started(*ENDLESS_RUN) as process:
        wait_for_the_run()
        process.send_signal(signal.SIGUSR1)
        assert process.wait(timeout=20) == -signal.SIGUSR1
