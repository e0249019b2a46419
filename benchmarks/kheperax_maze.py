"""Kheperax's standard maze with its own jitted scoring function. Prints its best control steps per second."""

import time

import jax
from kheperax.tasks.target import TargetKheperaxConfig, TargetKheperaxTask

STEPS = 250

config = TargetKheperaxConfig.get_default()
config.episode_length = STEPS
key = jax.random.PRNGKey(0)
env, network, score = TargetKheperaxTask.create_default_task(config, key)
# Keeping only fitness and descriptors lets the compiler drop the recorded transitions.
lean = jax.jit(lambda weights: score(weights, key)[:2])

rates = []
for batch in (64, 256, 2048):
    population = jax.vmap(network.init)(jax.random.split(key, batch), jax.numpy.zeros((batch, env.observation_size)))
    jax.block_until_ready(lean(population))
    for _ in range(3):
        started = time.perf_counter()
        jax.block_until_ready(lean(population))
        rates.append(batch * STEPS / (time.perf_counter() - started))
print(max(rates))
