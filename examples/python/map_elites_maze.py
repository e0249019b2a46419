"""Fills the maze with MAP-Elites, and plots the archive into archive.png. Needs `pip install ribs matplotlib`."""

import dungbeetle
import numpy as np
from matplotlib.figure import Figure
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler

task = dungbeetle.Task("maze")  # its measures are where the robot ends
archive = GridArchive(solution_dim=task.genome_size, dims=[40, 40], ranges=[(0, 1000), (0, 1000)], seed=0)
first = np.random.default_rng(0).normal(size=(1024, task.genome_size))
emitter = IsoLineEmitter(archive, iso_sigma=0.1, line_sigma=0.1, initial_solutions=first, batch_size=1024, seed=0)
scheduler = Scheduler(archive, [emitter])
for _ in range(80):
    scores, measures = task.evaluate(scheduler.ask(), measures=True)
    scheduler.tell(scores[:, 0], measures[:, 0])

elites = archive.data()
figure = Figure(figsize=(6, 5), layout="tight")
axes = figure.subplots(subplot_kw={"aspect": 1, "xlim": (0, 1000), "ylim": (0, 1000), "xlabel": "x", "ylabel": "y"})
x, y = elites["measures"].T
figure.colorbar(axes.scatter(x, y, c=elites["objective"], s=14), label="fitness")
figure.savefig("archive.png")
print(f"coverage {archive.stats.coverage:.2f}, best fitness {archive.stats.obj_max:.1f}")
