import copy
import subprocess
import sys

import dungbeetle  # noqa: F401 (it registers the environments)
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

NOISY = {
    "experiment": "obstacle-avoidance",
    "settings": {"episode.until": "max(ir) > 300 or left < 0", "episode.steps": 6},
}


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_native_vector_environment_behaves_as_gymnasiums_own(mode):
    native = gymnasium.make_vec("dungbeetle/Experiment-v0", 35, autoreset_mode=mode, **NOISY)
    plain = gymnasium.make_vec("dungbeetle/Experiment-v0", 35, "sync", {"autoreset_mode": mode}, **NOISY)
    assert type(native).__name__ == "RobotVectorEnv" and native.metadata["autoreset_mode"] == mode
    random, endings = np.random.default_rng(0), np.zeros(2)

    def reset(seed=None, **options):
        ours, theirs = (envs.reset(seed=seed, options=dict(options)) for envs in [native, plain])
        assert data_equivalence(ours, theirs, exact=True)

    reset(7, instance="test-3")
    for step in range(60):
        actions = random.uniform(-0.2, 1, (35, 2)).astype(np.float32)
        ours, theirs = native.step(actions), plain.step(actions)
        assert data_equivalence(ours, theirs, exact=True), step
        endings += [ours[2].sum(), ours[3].sum()]
        if mode == AutoresetMode.DISABLED and (ours[2] | ours[3]).any():
            reset(reset_mask=ours[2] | ours[3])
        if step % 10 == 9:
            reset([None, 3, [None, 5] * 17 + [1]][step // 10 % 3], reset_mask=random.random(35) < 0.4)
    assert endings.min() > 20


def test_an_unknown_option_is_refused():
    for env in [gymnasium.make("dungbeetle/Maze-v0"), gymnasium.make_vec("dungbeetle/Maze-v0", 2)]:
        with pytest.raises(ValueError, match="'start'"):
            env.reset(options={"start": "start"})


def test_a_deep_copy_goes_on_from_the_same_moment_by_itself():
    for env in [gymnasium.make("dungbeetle/LightPushing-v0"), gymnasium.make_vec("dungbeetle/LightPushing-v0", 3)]:
        action = np.ones(env.action_space.shape, dtype=np.float32)
        env.reset(seed=1)
        env.step(action)
        twin = copy.deepcopy(env)
        ahead = [twin.step(action) for _ in range(5)]
        assert data_equivalence(ahead, [env.step(action) for _ in range(5)], exact=True)
        assert not data_equivalence(ahead[0], ahead[4])


def test_the_package_imports_beside_a_gymnasium_without_autoreset_modes():
    script = """import gymnasium
del gymnasium.vector.AutoresetMode
import dungbeetle
print(gymnasium.make("dungbeetle/Maze-v0").reset(seed=0)[1], gymnasium.spec("dungbeetle/Maze-v0").vector_entry_point)"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout == "{'instance': 'start'} None\n", printed.stderr
