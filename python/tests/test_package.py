import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cma
import dungbeetle
import gymnasium
import numpy as np
import pandas
import pytest
from conftest import ROOT, cli, cli_json, outputs, write
from distributed import Client, LocalCluster
from gymnasium.utils.env_checker import check_env

STUDY = {"search.budget": 300_000, "study.trials": 2}


def test_python_and_the_command_line_give_identical_scores(pusher):
    task = pickle.loads(pickle.dumps(dungbeetle.Task("box-pushing")))
    genomes = np.random.default_rng(0).normal(size=(40, task.genome_size))
    genomes[17] = task.load(pusher / "champion.json")
    expected = cli_json("eval", pusher / "champion.json", "--trials", 3, "--seed", 8)["instances"]
    for split, names in [("train", task.instances), ("test", task.test_instances)]:
        scores = task.evaluate(np.asfortranarray(genomes), trials=3, seed=8, split=split)
        assert scores[17].tolist() == [expected[name] for name in names] and len(np.unique(scores[:, 0])) > 10


def test_a_dict_is_an_experiment_and_measures_come_on_request():
    task = dungbeetle.Task(
        {"extends": "maze", "episode": {"measures": ["step", "y(robot)"]}}, {"episode.steps": np.int64(7)}
    )
    scores, measures = task.evaluate(np.zeros((2, task.genome_size)), measures=True)
    assert scores.tolist() == [[-750]] * 2 and measures.tolist() == [[[7, 150]]] * 2 and task.steps == 14


def test_wrong_input_says_what_was_expected():
    task, search = dungbeetle.Task("box-pushing"), dungbeetle.Search("auto", 5, 2)
    for call, expected in [
        (lambda: task.evaluate(np.zeros(81)), "shape [n, 81], not [81]"),
        (lambda: task.evaluate(np.full((2, 81), np.nan)), "NaN or an infinity at [0, 0]"),
        (lambda: task.evaluate(np.zeros((1, 81)), trials=0), "trials from 1"),
        (lambda: dungbeetle.Task({"extends": "maze", "wrold": {}}), "did you mean `world`"),
        (lambda: dungbeetle.Task("light-pushing").genome_size, "evolves programs"),
        (lambda: dungbeetle.Search("cmaes", 5), "did you mean `cma-es`"),
        (lambda: search.tell([1.0]), "expected scores of shape"),
        (lambda: search.tell(np.full(search.needed.shape, np.nan)), "not NaN"),
        (lambda: dungbeetle.Program("(a b)", {"a": bool}, ["b"]), "takes 2 arguments"),
    ]:
        with pytest.raises(ValueError, match=re.escape(expected)):
            call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: dungbeetle.Task("box-pushing").evaluate(np.zeros((1, 81)), trials=10**9),
        lambda: dungbeetle.run("box-pushing", {"search.budget": 10**13}),
    ],
)
def test_ctrl_c_reaches_a_long_call_from_another_thread(call):
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call()


@pytest.mark.parametrize("name", ["BoxPushing", "ObstacleAvoidance", "LightPushing", "Maze"])
def test_gymnasium_accepts_the_environment(name):
    env = gymnasium.make(f"dungbeetle/{name}-v0", render_mode="rgb_array").unwrapped
    check_env(env)
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 10
    assert pickle.loads(pickle.dumps(env)).reset(seed=1)[0].tolist() == env.reset(seed=1)[0].tolist()


@pytest.mark.parametrize("preset", ["box-pushing", "obstacle-avoidance", "maze"])
def test_rewards_add_up_to_the_fitness(preset):
    env = gymnasium.make("dungbeetle/Experiment-v0", experiment=preset)
    instance, total, over = env.reset(seed=3)[1]["instance"], 0.0, False
    while not over:
        _, reward, terminated, truncated, _ = env.step(np.ones(2, dtype=np.float32))
        total, over = total + reward, terminated or truncated
    scored = cli_json("eval", write("p.prog", "forward"), "--experiment", preset, "--trials", 1, "--seed", 3)
    assert total == pytest.approx(scored["instances"][instance], rel=1e-12) and terminated == (preset == "maze")


def test_the_vector_environment_is_many_single_ones_with_next_step_autoreset():
    native = gymnasium.make_vec("dungbeetle/Maze-v0", 20, settings={"episode.steps": 30})
    plain = gymnasium.make_vec("dungbeetle/Maze-v0", 20, "sync", settings={"episode.steps": 30})
    assert (
        type(native).__name__ == "RobotVectorEnv"
        and native.metadata["autoreset_mode"] == plain.metadata["autoreset_mode"]
    )
    assert np.array_equal(native.reset(seed=0)[0], plain.reset(seed=0)[0])
    endings = np.zeros(2)
    for actions in np.random.default_rng(0).uniform(-0.2, 1, (100, 20, 2)).astype(np.float32):
        ours, theirs = native.step(actions)[:4], plain.step(actions)[:4]
        assert all(map(np.array_equal, ours, theirs))
        endings += [ours[2].sum(), ours[3].sum()]
    assert endings.min() > 5


@pytest.mark.parametrize("method", ["auto", "ga", "cma-es"])
def test_a_search_learns_counts_only_what_it_needs_and_pickles_mid_run(method):
    def finish(pickle_at):
        search, asked = dungbeetle.Search(method, 6, 3, seed=1, budget=60_000, infuse=[2], specialist_generations=5), 0
        while not search.done:
            scores = -((search.ask()[:, None] - np.array([0.4, 0.5, 0.6])[:, None]) ** 2).sum(axis=2)
            asked += search.needed.sum()
            search = pickle.loads(pickle.dumps(search)) if asked % 97 == pickle_at else search
            search.tell(np.where(search.needed, scores, np.nan))
        assert search.trials == asked <= 60_000
        return search.champion

    champion = finish(None)
    # The genetic algorithm mutates by steps of a fixed size, so it never settles as the other two do.
    error = np.abs(champion - 0.5)
    assert error.mean() < 0.1 if method == "ga" else error.max() < 0.01
    assert np.array_equal(champion, finish(3))


@pytest.mark.parametrize("name", ["sphere", "elli", "rosen", "cigar"])
def test_cma_es_needs_as_many_evaluations_as_pycma(name):
    def cost(x):
        return getattr(cma.ff, name)(np.asarray(x, dtype=float) - 0.3)

    def ours(seed):
        search = dungbeetle.Search("cma-es", 8, seed=seed, noisy=False, sigma=0.5)
        for generation in range(1, 2000):
            costs = [cost(genome) for genome in search.ask()]
            search.tell(np.negative(costs))
            if min(costs) < 1e-6:
                return generation
        return np.inf

    def theirs(seed):
        options = {"seed": seed + 1, "ftarget": 1e-6, "verbose": -9}
        return cma.CMAEvolutionStrategy(np.zeros(8), 0.5, options).optimize(cost).countiter

    assert 0.8 < np.median([ours(seed) for seed in range(7)]) / np.median([theirs(seed) for seed in range(7)]) < 1.25


def test_cma_es_restarts_its_way_through_rastrigin_on_32_bit_scores():
    def rastrigin(genomes, _):
        x = genomes.astype(float) - 2.5
        return -(100 + 10 * x.shape[1] + (x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)).astype(np.float32)

    champions = [
        dungbeetle.evolve(rastrigin, 8, budget=150_000, method="cma-es", sigma=2, noisy=False, seed=seed)
        for seed in range(5)
    ]
    assert rastrigin(np.array(champions), 0).min() > -100.001


def test_evolve_gives_the_genomes_of_a_comparison_the_same_noise():
    calls = []

    def fitness(genomes, instance, seed):
        calls.append((len(genomes), seed))
        return 1000 * np.random.default_rng(seed).normal() - ((genomes - 1) ** 2).sum(axis=1)

    champion = dungbeetle.evolve(fitness, 4, 2, budget=4000, method="cma-es", sigma=0.5)
    assert np.abs(champion - 1).max() < 0.01 and min(calls)[0] > 8 and len(set(calls)) == len(calls)


def test_a_champion_of_another_design_is_not_loaded(pusher):
    for key, value in [("controller.activation", "tanh"), ("controller.slope", 2)]:
        with pytest.raises(ValueError, match=key):
            dungbeetle.Task("box-pushing", {key: value}).load(pusher)


def test_programs_evolve_over_the_users_own_words_and_exceptions_pass_through():
    conditions = {"low": lambda x: x < 0, "far": lambda x: abs(x) > 2}

    def episode(program, instance):
        x = [-9, 7][instance]
        for _ in range(5):
            x += {"up": 1, "down": -1, "leap-up": 3, "leap-down": -3}[program(x)]
        return -abs(x)

    words = (conditions, ["up", "down", "leap-up", "leap-down"], 2)
    program = dungbeetle.evolve_program(episode, *words)
    assert episode(program, 0) >= -1 and program.usage[0] > 0
    assert isinstance(dungbeetle.evolve_program(episode, *words, method="gp", crossover="h1"), dungbeetle.Program)
    with pytest.raises(ZeroDivisionError):
        dungbeetle.evolve_program(episode, {"broken": lambda x: 1 / 0}, words[1])
    with pytest.raises(ZeroDivisionError):
        dungbeetle.evolve(lambda genomes, instance: 1 / 0, 3, budget=1000)


def test_results_go_into_pandas_and_are_the_command_lines_bytes():
    result = dungbeetle.run("search-study", STUDY, seeds=2, out="python")
    cli(
        "run", "search-study", "--seeds", 2, *(f"--set={key}={value}" for key, value in STUDY.items()), "--out", "shell"
    )
    assert outputs("python") == outputs("shell") and "Study report" in result._repr_html_()
    means = pandas.DataFrame(pickle.loads(pickle.dumps(result))).query("split == 'train'").groupby("arm").fitness.mean()
    assert means.to_dict() == pytest.approx({arm["name"]: arm["train"]["mean"] for arm in result.summary["arms"]})
    assert pandas.DataFrame(result.history).steps.max() <= 300_000
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        dungbeetle.run("search-study", STUDY, seeds=2, out="forked", executor=executor)
    assert outputs("forked") == outputs("shell")


def test_a_study_on_dask_survives_a_killed_worker():
    dungbeetle.run("infusion-study", STUDY, seeds=3, out="local")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, scheduler_kwargs={"dashboard": False}) as cluster, Client(cluster) as client:
        victim, stored_then = min(client.run(os.getpid).values()), []

        def kill_a_worker():
            while not (runs := list(Path("dask").glob("runs/*/*/run.json"))):
                threading.Event().wait(0.002)
            os.kill(victim, signal.SIGKILL)
            stored_then.append(len(runs))

        threading.Thread(target=kill_a_worker, daemon=True).start()
        dungbeetle.run("infusion-study", STUDY, seeds=3, out="dask", executor=client)
    assert stored_then[0] < 42 and outputs("dask") == outputs("local")


@pytest.mark.parametrize(
    ("name", "pattern", "least"),
    [
        ("cma_box_pushing", r"fitness (\S+)", 280),
        ("map_elites_maze", r"coverage (\S+),", 0.4),
        ("infusion_cartpole", r"infuse=\[3\].*\[(\d+),", 150),
    ],
)
def test_the_examples_run_and_learn(name, pattern, least):
    printed = subprocess.run([sys.executable, ROOT / f"examples/python/{name}.py"], capture_output=True, text=True)
    assert printed.returncode == 0 and float(re.search(pattern, printed.stdout)[1]) > least, printed


def test_the_example_that_compares_by_generation_runs():
    folder = dungbeetle.run("avoidance-study", {"study.trials": 1}, seeds=3).folder
    script = ROOT / "examples/python/by_generation.py"
    printed = subprocess.run([sys.executable, script, folder], capture_output=True, text=True, check=True).stdout
    assert "best, generations 10 to 20: random" in printed and printed.count("  h1 ") == 3


def test_learning_on_a_robot_that_differs_beats_the_unchanged_champion():
    script = ROOT / "examples/python/mismatch.py"
    printed = subprocess.run([sys.executable, script, "20"], capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"unchanged .* against which (\S+)", printed)[1]) > 10, printed
