import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, cli, outputs, rows, write
from playwright.sync_api import sync_playwright
from scipy import stats

HOSTILE = ["=cmd|' /C calc'!A0", "../../<script>window.hacked=1</script>", 'A,"b"', 'a,"B"']
STUDY = f"""extends = "box-pushing"
instances = [{{ name = "@</script><img src=x onerror='window.hacked=1'>", robot = [500, 200, 90], box = [520, 277] }},
  {{ name = "b", robot = [480, 200, 90], box = [500, 277] }},
  {{ split = "test", robot = [490, 200, 90], box = [500, 277] }}]
search.budget = 400_000
episode.reset = false
[study]
seeds = 9
trials = 4
arms = [
  {{ name = {json.dumps(HOSTILE[0])}, set.search = {{ method = "ga", infuse = ["b"], trials = [1, 2, 3] }} }},
  {{ name = {json.dumps(HOSTILE[1])}, set = {{ search.method = "cma-es" }} }},
  {{ name = {json.dumps(HOSTILE[2])}, set = {{ "search.infuse" = "hardest" }} }},
  {{ name = {json.dumps(HOSTILE[3])}, set = {{ controller.kind = "program", search.budget = 50_000 }} }},
]
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    cli("run", write(folder / "study.toml", STUDY), "--out", folder / "out")
    return folder / "out"


def start(*arguments):
    command = [*COMMAND, "run", write("study.toml", STUDY), "--out", "out", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def stored():
    return {path: path.stat().st_mtime_ns for path in Path("out").glob("runs/*/*/[cr][hu][en]*.json")}


def wait_for_work(process, before):
    while process.poll() is None and stored_safely() == before:
        time.sleep(0.002)


def stored_safely():
    try:
        return stored()
    except FileNotFoundError:
        return None


def test_killed_at_random_moments_it_resumes_to_the_same_bytes(unbroken):
    chance, checkpoints = random.Random(0), 0
    for sent in [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]:
        before, process = stored(), start("--checkpoint-every", 0, "--threads", 1)
        wait_for_work(process, before)
        time.sleep(chance.uniform(0, 0.03))
        process.send_signal(sent)
        error = process.communicate(timeout=60)[1]
        assert process.returncode in (0, -signal.SIGKILL) or (process.returncode == 1 and "saved" in error)
        checkpoints += len(list(Path("out").glob("runs/*/*/checkpoint.json")))
    cli("run", "study.toml", "--out", "out")
    assert checkpoints > 0 and outputs("out") == outputs(unbroken)


def test_shards_join_to_the_same_bytes_and_what_is_missing_is_named(unbroken):
    for process in [start("--shard", "0/3"), start("--shard", "2/3")]:
        assert process.wait() == 0, process.stderr.read()
    assert f"arm `{HOSTILE[0]}` is missing seeds 1, 4, 7" in cli("report", "out").stderr
    assert start("--shard", "1/3").wait() == 0
    assert outputs("out") == outputs(unbroken)


def test_seeds_and_arms_can_be_added_and_nothing_else(unbroken):
    write("fewer.toml", STUDY.rsplit("  { name", 1)[0] + "]")
    cli("run", "fewer.toml", "--out", "out", "--seeds", 2)
    before = stored()
    cli("run", write("study.toml", STUDY), "--out", "out")
    assert before.items() <= stored().items() and outputs("out") == outputs(unbroken)
    for change, named in [
        (["study.toml", "--set", "episode.steps=50"], "`episode.steps` is 100 there and 50 here"),
        (["study.toml", "--seeds", 3], "seeds 0 to 8"),
        (["study.toml", "--set", "study.trials=5"], "`study.trials`"),
        (["fewer.toml"], "it has an arm"),
    ]:
        assert named in cli("run", *change, "--out", "out", status=2).stderr
    write("out/experiment.toml", Path("out/experiment.toml").read_text().replace("steps = 100", "steps = 99"))
    assert "episode.steps" in cli("run", "out/experiment.toml", "--out", "out", status=2).stderr
    assert outputs("out") == outputs(unbroken)


def test_someone_elses_files_are_left_alone():
    write("out/results.csv", "mine")
    assert "results.csv" in cli("run", "maze", "--out", "out", status=2).stderr
    assert os.listdir("out") == ["results.csv"] and Path("out/results.csv").read_text() == "mine"


def test_damaged_files_are_named_and_made_again(unbroken):
    shutil.copytree(unbroken, "out")
    cut, flipped = sorted(Path("out").glob("runs/*/seed-3/run.json"))[:2]
    cut.write_bytes(cut.read_bytes()[:100])
    flipped.write_text(flipped.read_text().replace('"steps":', '"steps":1', 1))
    write("out/experiment.toml", "\0\0\0")
    done = cli("report", "out", "--json")
    assert all(name in done.stderr for name in [str(cut), str(flipped), "experiment.toml"])
    assert sum(arm["runs"] for arm in json.loads(done.stdout)["arms"]) == 34
    cli("run", write("study.toml", STUDY), "--out", "out")
    assert outputs("out") == outputs(unbroken)


def test_a_write_that_fails_is_reported_and_loses_nothing(unbroken):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = cli("run", write("study.toml", STUDY), "--out", "out", status=1, preexec_fn=limit_file_size)
    assert "cannot write out/" in done.stderr and not list(Path("out").rglob(".partial-*"))
    assert "damaged" not in cli("run", "study.toml", "--out", "out").stderr
    assert outputs("out") == outputs(unbroken)


def test_a_second_process_is_turned_away():
    first = start("--seeds", 5000, "--threads", 1)
    wait_for_work(first, {})
    second = start("--seeds", 5000)
    assert "another process" in second.communicate(timeout=60)[1] and second.returncode == 1
    first.kill()


def test_the_statistics_are_scipys(unbroken):
    summary, runs = json.loads((unbroken / "summary.json").read_text()), defaultdict(lambda: defaultdict(list))
    for row in rows(unbroken / "results.csv"):
        runs[row["arm"].removeprefix("'"), row["split"]][row["seed"]].append(float(row["fitness"]))
    scores = {key: np.mean(list(seeds.values()), axis=1) for key, seeds in runs.items()}
    for split in ["train", "test"]:
        for arm in summary["arms"]:
            own, found = scores[arm["name"], split], arm[split]
            worst = np.min(list(runs[arm["name"], split].values()), axis=1).mean()
            assert [found["mean"], found["iqm"], found["worst_instance"]] == pytest.approx(
                [own.mean(), stats.trim_mean(own, 0.25), worst]
            )
            assert found["ci"] == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())
        compared = sorted((c for c in summary["comparisons"] if c["split"] == split), key=lambda c: c["p"])
        holm = np.minimum(np.maximum.accumulate([c["p"] * (3 - rank) for rank, c in enumerate(compared)]), 1)
        assert [c["p_holm"] for c in compared] == pytest.approx(holm)
        for comparison in compared:
            test = stats.mannwhitneyu(scores[comparison["arm"], split], scores[HOSTILE[0], split])
            assert [comparison["p"], comparison["a12"]] == pytest.approx([test.pvalue, test.statistic / 81])
            welch = stats.ttest_ind(scores[comparison["arm"], split], scores[HOSTILE[0], split], equal_var=False)
            assert comparison["difference_ci"] == pytest.approx(welch.confidence_interval())


def test_names_stay_text_in_tables_and_folders(unbroken):
    for row in rows(unbroken / "results.csv") + rows(unbroken / "history.csv"):
        assert row["arm"][0] not in "=+-@" and row.get("instance", "x")[0] not in "=+-@"
    folders = {path.name.lower() for path in (unbroken / "runs").glob("arm-*")}
    assert len(folders) == 4 and sorted(os.listdir(unbroken.parent)) == ["out", "study.toml"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_works_offline_in_a_browser_wide_and_narrow(unbroken):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.goto((unbroken / "report.html").as_uri())
        assert (
            all(name in page.inner_text("#verdict") for name in HOSTILE)
            and page.locator("figure svg[role]").count() == 8
        )

        def pose():
            return page.get_attribute("#robot", "transform")

        assert pose() == "translate(500 200) rotate(90)"
        page.click("#play")
        page.wait_for_function("scrub.valueAsNumber > 2")
        page.fill("#scrub", "100")
        assert page.inner_text("#step") == "step 100 of 100" and float(pose().split()[1][:-1]) > 300
        assert max(float(text) for text in page.locator("#meters output").all_inner_texts()[2:10]) > 500
        page.select_option("#instance", index=1)
        assert pose() == "translate(480 200) rotate(90)"
        for width in [1280, 360]:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not faults and page.evaluate("window.hacked") is None
