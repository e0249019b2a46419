"""What the tests put at the other end of a serial line."""

import contextlib
import os
import pty
import select
import subprocess
import threading
import time
import tty

from conftest import COMMAND


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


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

    def send(self, text):
        """Prints something that is not the whole of a reply."""
        os.write(self.ours, text)

    def __exit__(self, *_):
        self.running = False
        self.thread.join()
        os.close(self.theirs)
