import os
import select
import subprocess
import sys
import time

import pytest
import serial
from stand_ins import emulator, wait_until

NOBODY = 65534
# A wall is 72.5 mm ahead.
NEAR_A_WALL = ["--set", "instances=[{ robot = [1000, 100, 0] }]", "--set", "robot.noise=0"]


def ask(line, command):
    line.write(f"{command}\n".encode())
    return line.readline().decode().strip()


def test_a_pyserial_client_drives_the_khepera():
    start = ["--set", "instances=[{ robot = [1000, 100, 0] }]"]
    with (
        emulator("obstacle-avoidance", "--lock-step", *start) as port,
        serial.Serial(port, 38400, stopbits=2, timeout=5) as line,
    ):

        def send(command):
            line.write(command)
            return line.readline().decode()

        assert [send(b"\nG,0,1000\r"), send(b"A,3800,800,100\n"), send(b"X\n"), send(b"D,1\n")] == [
            "g\r\n",
            "a\r\n",
        ] + ["z,Protocol error\r\n"] * 2
        assert (
            int(send(b"N\r\n").split(",")[3]) < 7 and len(send(b"O\n").split(",")) == 9 and send(b"B\n").count(",") == 2
        )
        # Three steps of 125 ms at 160 mm/s are 60 mm, or 750 ticks.
        assert [send(b"D,20,20\n") for _ in range(3)] == ["d\r\n"] * 3
        assert [send(b"E\n"), send(b"H\n"), send(b"N\n").split(",")[3]] == ["e,20,20\r\n", "h,750,1750\r\n", "1023"]


def test_the_e_puck_speaks_its_own_dialect_in_real_time():
    with emulator("obstacle-avoidance", "--set", "robot.model=e-puck") as port, serial.Serial(port, timeout=5) as line:
        line.write(b"P,0,0\nD,500,-500\n")
        assert [line.readline(), line.readline()] == [b"p\r\n", b"d\r\n"]
        time.sleep(0.1)
        line.write(b"S\nQ\nG,0,0\n")
        stop, encoders, unknown = (line.readline().decode().strip() for _ in range(3))
        left, right = map(int, encoders.split(",")[1:])
        assert (stop, unknown) == ("s", "z,Command not found") and left == -right >= 45


def test_the_e_puck_takes_lower_case_and_calibrates():
    with emulator("obstacle-avoidance", "--set", "robot.model=e-puck") as port, serial.Serial(port, timeout=5) as line:
        assert [ask(line, command) for command in ["d,30,-40", "e", "s", "e"]] == ["d", "e,30,-40", "s", "e,0,0"]
        assert ask(line, "k").startswith("k, Starting") and line.readline() == b"k, Calibration finished\r\n"
        assert ask(line, "o") == "o" + ",4095" * 8


@pytest.mark.parametrize("timing", [[], ["--lock-step"]], ids=["real time", "lock-step"])
def test_the_khepera_travels_to_encoder_positions(timing):
    with emulator("obstacle-avoidance", *timing, *NEAR_A_WALL) as port, serial.Serial(port, timeout=5) as line:
        # 594 ticks are 47.5 mm, which leaves the gap of 25 mm at which the sensors read 419.
        assert [ask(line, "G,0,0"), ask(line, "C,594,594")] == ["g", "c"]
        wait_until(lambda: ask(line, "K") == "k,1,0,0,1,0,0")
        assert [ask(line, "H"), ask(line, "E")] == ["h,594,594", "e,0,0"]
        assert abs(int(ask(line, "N").split(",")[3]) - 419) < 10
        assert [ask(line, "G,0,0"), ask(line, "E"), ask(line, "H")] == ["g", "e,0,0", "h,0,0"]


def test_a_move_to_a_position_keeps_to_its_profile_until_a_speed_is_set():
    with emulator("obstacle-avoidance") as port, serial.Serial(port, timeout=5) as line:
        commands = ["J,5,64,7,64", "C,-900000,900000", "E", "K", "D,0,0", "K", "d,1,1"]
        replies = ["j", "c", "e,-5,7", "k,0,0,0,0,0,0", "d", "k,1,1,0,1,1,0", "z,Protocol error"]
        assert [ask(line, command) for command in commands] == replies


def test_the_port_is_free_for_an_ordinary_user_after_an_exclusive_client_is_killed():
    client = "import fcntl, os, sys, termios; fcntl.ioctl(os.open(sys.argv[1], os.O_RDWR), termios.TIOCEXCL)"
    # Root may open a port that is in exclusive use.
    user = NOBODY if os.geteuid() == 0 else None
    with emulator("obstacle-avoidance") as port:
        os.chmod(port, 0o666)
        assert subprocess.run([sys.executable, "-c", f"{client}; os.kill(os.getpid(), 9)", port]).returncode == -9
        wait_until(lambda: subprocess.run(["sh", "-c", f": <> {port}"], user=user, cwd="/").returncode == 0)


def open_without_draining(port):
    return os.fdopen(os.open(port, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the emulator that a client has left")
@pytest.mark.parametrize("stays", [True, False], ids=["until the reply is there", "for no time"])
def test_a_client_inherits_the_last_ones_speed_but_not_its_reply_or_half_a_command(stays):
    with emulator("obstacle-avoidance", "--lock-step") as port:
        with open_without_draining(port) as first:
            first.write(b"D,3,4\nN\nD,1")
            select.select([first], [], [], 5 * stays)
        time.sleep(0.3)
        with open_without_draining(port) as second:
            assert ask(second, "E") == "e,3,4"


def test_a_listener_hears_the_replies_to_writers_that_come_and_go():
    with emulator("obstacle-avoidance", "--lock-step") as port, serial.Serial(port, timeout=5) as listener:
        for speed in range(3):
            with open_without_draining(port) as writer:
                writer.write(b"D,%d,0\nE\n" % speed)
            assert [listener.readline(), listener.readline()] == [b"d\r\n", b"e,%d,0\r\n" % speed]
