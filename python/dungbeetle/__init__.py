"""An evolutionary-robotics workbench: a fast simulator, two papers' methods, and studies with statistics."""

from importlib.util import find_spec

from ._native import VERSION as __version__
from .programs import Program, evolve_program
from .search import Archive, Search, evolve
from .study import Result, run
from .task import Task

__all__ = ["Archive", "Program", "Result", "Search", "Task", "__version__", "evolve", "evolve_program", "run"]

if find_spec("gymnasium") is not None:
    from ._registry import register

    register()
