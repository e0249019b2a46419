import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "dungbeetle"]
SMALL = ["--set", "search.budget=200000", "--set", "study.trials=3"]

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def cli(*arguments, status=0, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=240,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert done.returncode == status and "panicked" not in done.stderr, done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def episode(experiment, program, *arguments):
    """Replays a program. Returns each column of its CSV as an array."""
    write("episode.toml", experiment)
    common = [write("episode.prog", program), "--experiment", "episode.toml"]
    cli("replay", *common, "--out", "episode.csv", *arguments)
    table = rows("episode.csv")
    return {name: np.array([float(row[name] or "nan") for row in table]) for name in table[0]}


def outputs(folder):
    return {name: (Path(folder) / name).read_bytes() for name in ["results.csv", "history.csv", "champion.json"]}


def contents(folder):
    """Every file but the locks, by its path within the folder."""
    files = [path for path in Path(folder).rglob("*") if path.is_file() and path.name not in (".lock", ".running")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pusher(tmp_path_factory):
    """The folder of a short box-pushing run."""
    folder = tmp_path_factory.mktemp("pusher")
    cli("run", "box-pushing", "--out", folder, "--seed", 4, "--set", "search.budget=5e6", "--set", "study.trials=5")
    return folder
