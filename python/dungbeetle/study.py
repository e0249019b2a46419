"""Runs studies, here or on any `concurrent.futures` executor."""

import csv
import html
import json
import os
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, Future
from functools import lru_cache, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _inputs, _native
from ._inputs import Experiment

Columns = dict[str, NDArray[Any]]
Run = tuple[int, int]
Slice = tuple[Run, bool, bytes]
"""A run, whether it is finished, and its record or its checkpoint."""

_TEXT = {"arm", "split", "instance"}
_WHOLE = {"seed", "run_steps", "generation", "steps"}


def _read(path: Path) -> Columns:
    def column(name: str, cells: tuple[str, ...]) -> NDArray[Any]:
        if name in _TEXT:
            # The apostrophe only keeps a spreadsheet from running the name as a formula.
            return np.array([re.sub(r"^'(?='*\s*[=+@-])", "", cell) for cell in cells], dtype=object)
        return np.array(cells, dtype=np.int64) if name in _WHOLE else np.array([float(cell or "nan") for cell in cells])

    with path.open(newline="", encoding="utf-8") as file:
        return {cells[0]: column(cells[0], cells[1:]) for cells in zip(*csv.reader(file), strict=True)}


class Result(Columns):
    """The columns of `results.csv`, so `pandas.DataFrame(result)` works. A notebook shows it as the report."""

    def __init__(self, folder: Path, summary: dict[str, Any]):
        super().__init__(_read(folder / "results.csv"))
        self.folder = folder
        self.summary = summary
        """What `summary.json` holds."""

    @property
    def history(self) -> Columns:
        """The columns of `history.csv`."""
        return _read(self.folder / "history.csv")

    def __repr__(self) -> str:
        return f"<dungbeetle.Result of {sum(arm['runs'] for arm in self.summary['arms'])} runs in {self.folder}>"

    def _repr_html_(self) -> str:
        page = html.escape((self.folder / "report.html").read_text(encoding="utf-8"))
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts" style="width:100%;height:80vh;border:0"></iframe>'


@lru_cache(maxsize=1)
def _worker(resolved: str) -> _native.Worker:
    return _native.Worker(resolved)


def _run_slice(resolved: str, run: Run, saved: bytes | None) -> Slice:
    return run, *_worker(resolved).advance(run, saved)


def _spread(executor: Executor, resolved: str, runs: list[tuple[Run, bytes | None]]) -> Iterator[Slice]:
    """Does each run as a series of short tasks, so that little is lost and Ctrl-C does not wait for a whole run."""
    waiting: set[Future[Slice]] = set()
    done: SimpleQueue[Future[Slice]] = SimpleQueue()

    def submit(run: Run, saved: bytes | None) -> None:
        future = executor.submit(_run_slice, resolved, run, saved)
        waiting.add(future)
        future.add_done_callback(done.put)

    try:
        for run, saved in runs:
            submit(run, saved)
        while waiting:
            future = done.get()
            waiting.remove(future)
            run, is_finished, saved = future.result()
            if not is_finished:
                submit(run, saved)
            yield run, is_finished, saved
    finally:
        for future in waiting:
            future.cancel()


def _as_executor(executor: Any) -> Executor:
    # A Dask client has a `submit` too, but its futures are of another kind.
    found = executor.get_executor() if hasattr(executor, "get_executor") else executor
    if not hasattr(found, "submit"):
        raise TypeError(f"expected a concurrent.futures executor or a Dask client, not {type(executor).__name__}")
    return cast(Executor, found)


def run(
    experiment: Experiment,
    settings: Mapping[str, Any] | None = None,
    *,
    seeds: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    replace: bool = False,
    executor: Executor | None = None,
    threads: int | None = None,
) -> Result:
    """Does what `dungbeetle run` does, resuming included, and writes the same bytes into `out`.

    `settings` maps dotted keys to values, as `--set` does. `replace` starts afresh, as `--replace` does.
    With an `executor`, each task takes the whole experiment with it and returns its result, so workers need this
    package but no shared disk.
    """
    given = {"study.seeds": seeds, "study.first_seed": seed}
    resolved = _inputs.resolve(experiment, {**(settings or {}), **{k: v for k, v in given.items() if v is not None}})
    name = "experiment" if isinstance(experiment, Mapping) else Path(experiment).stem
    folder = Path(Path("runs", name) if out is None else out).absolute()
    threads = 0 if threads is None else _inputs.whole("threads", threads, 1, 4096)
    elsewhere = None if executor is None else partial(_spread, _as_executor(executor), resolved)
    return Result(folder, json.loads(_native.run_study(resolved, str(folder), replace, threads, elsewhere)))
