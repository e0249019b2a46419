"""Counts the instructions of a box-pushing step. It needs valgrind, which runs AVX2 but not AVX-512, and objdump."""

import re
from collections import Counter

from timing import RELEASE, SCRATCH, cli, evolved, output

ARITHMETIC = re.compile(r"v(?!mov|p?broadcast|zeroupper|extract|insert)")


def counted(*arguments: object) -> Counter[str]:
    """Instructions that the command runs in its own code, and how many of them are vector arithmetic."""
    program, profile = RELEASE / "dungbeetle", SCRATCH / "callgrind.out"
    listing = output("objdump", "--disassemble", "--no-show-raw-insn", program)
    names = {int(address, 16): name for address, name in re.findall(r"^ *([0-9a-f]+):\t(\w+)", listing, re.MULTILINE)}
    plain = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
    output("valgrind", "--tool=callgrind", *plain, f"--callgrind-out-file={profile}", program, *arguments)
    counts: Counter[str] = Counter()
    is_ours, previous = False, ""
    for line in profile.read_text().splitlines():
        if line.startswith("ob="):
            is_ours = line == f"ob={program}"
        # The line after a call repeats the cost of what was called.
        elif is_ours and line.startswith("0x") and not previous.startswith("calls="):
            address, count = line.split()
            counts["instructions"] += int(count)
            counts["vector arithmetic"] += int(count) if ARITHMETIC.match(names[int(address, 16)]) else 0
        previous = line
    return counts


def limit() -> None:
    command = ["eval", evolved("box-pushing", {}, 1)[0], "--threads", 1, "--trials"]
    # The difference between two sizes leaves out start-up.
    steps = cli(*command, 48)["steps"] - cli(*command, 16)["steps"]
    for name, count in (counted(*command, 48) - counted(*command, 16)).items():
        print(f"| A step with AVX2: {name} | {count / steps:.0f} |")
