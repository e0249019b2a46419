"""The shape that docs/architecture.md promises."""

import graphlib
import re

import pytest
from conftest import ROOT

CRATES = sorted(path.name for path in (ROOT / "crates").iterdir())


def module_of(path, source):
    parts = path.relative_to(source).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def expanded(tree):
    """`a::{b, c::d}` gives `a::b` and `a::c::d`."""
    group = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if not group:
        return [path.split(" as ")[0].strip() for path in tree.split(",") if path.strip()]
    paths = ",".join(group[1] + path for path in expanded(group[2]))
    return expanded(tree[: group.start()] + paths + tree[group.end() :])


def imports(module, text, modules):
    """Each path that a file imports from its own crate, from the crate's root."""
    for tree in re.findall(r"^(?:pub(?:\(\w+\))? )?use ([^;]+);", text, re.MULTILINE):
        for path in expanded(tree):
            parts = [part for part in path.split("::") if part != "self"]
            if parts[0] == "crate":
                yield tuple(parts[1:])
            elif parts[0] == "super":
                yield (*module[: -parts.count("super")], *parts[parts.count("super") :])
            elif (*module, parts[0]) in modules:
                yield (*module, *parts)


@pytest.mark.parametrize("crate", CRATES)
def test_no_files_import_each_other_in_a_circle(crate):
    source = ROOT / "crates" / crate / "src"
    texts = {module_of(path, source): path.read_text() for path in source.rglob("*.rs")}
    imported = {module: list(imports(module, text, texts)) for module, text in texts.items()}
    exported = re.compile(r"#\[macro_export\]\s+macro_rules! (\w+)")
    macros = {(name,): module for module, text in texts.items() for name in exported.findall(text)}

    def home(path):
        """The file that defines an item, beyond any that only pass it on."""
        module = next(path[:length] for length in range(len(path), -1, -1) if path[:length] in texts)
        name = path[len(module) :][:1]
        passed_on = [other for other in imported[module] if name and other[-1:] == name and other != path]
        return home(passed_on[0]) if passed_on else macros.get(path, module)

    graph = {module: {home(path) for path in paths} - {module} for module, paths in imported.items()}
    assert sum(map(len, graph.values())) >= len(graph) // 2
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("crate", ["sim", "evolve", "task", "experiment", "trace", "report"])
def test_the_core_and_the_report_read_no_file_clock_or_environment(crate):
    outside = re.compile(r"std::(fs|env|time|process|net)\b|\.(exists|is_dir|is_file|canonicalize)\(")
    files = list((ROOT / "crates" / crate / "src").rglob("*.rs"))
    assert files and not [path.name for path in files if outside.search(path.read_text())]
