"""Evolves a box pusher with pycma. Needs `pip install cma`."""

import cma
import dungbeetle
import numpy as np

task = dungbeetle.Task("box-pushing")
strategy = cma.CMAEvolutionStrategy(np.zeros(task.genome_size), 0.2, {"seed": 1, "verbose": -9})
for generation in range(300):
    genomes = strategy.ask()
    # A new seed each generation, so that nothing adapts to one draw of the noise.
    scores = task.evaluate(genomes, seed=generation)
    strategy.tell(genomes, (-scores.mean(axis=1)).tolist())

fitness = task.evaluate([strategy.mean], trials=100, seed=10_000).mean()
print(f"fitness {fitness:.1f} after {task.steps:,} steps")
