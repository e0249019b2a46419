import os
import re

from conftest import ROOT, cli_json

MARK = "<!-- The rest is made from `dungbeetle schema`. UPDATE_DOCS=1 scripts/test writes it anew. -->\n"


def tables(schema):
    """A table for each section, and for each kind of table inside one."""

    def inner_tables(value):
        for name in re.findall(r"#/definitions/(\w+)", str(value)):
            definition = schema["definitions"][name]
            yield from [definition] if "properties" in definition else inner_tables(definition.get("anyOf", ""))

    waiting, seen = [("", schema)], []
    while waiting:
        path, table = waiting.pop(0)
        if table in seen:
            continue
        seen.append(table)
        yield f"\n### {f'`{path}`' if path else 'Top level'}\n\n| Key | Meaning |\n|---|---|\n"
        inner = []
        for key, value in table["properties"].items():
            inner += [(f"{path}.{key}".lstrip("."), definition) for definition in inner_tables(value)]
            if "description" in value:
                yield f"| `{key}` | {' '.join(value['description'].split())} |\n"
            else:
                assert not path, f"{path}.{key} has no description"
        waiting[:0] = inner


def test_the_reference_lists_every_key():
    page = ROOT / "docs/experiment-file.md"
    expected = page.read_text().split(MARK)[0] + MARK + "".join(tables(cli_json("schema")))
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(expected)
    assert page.read_text() == expected


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert len(links) > 10 and not [(page.name, link) for page, link in links if not (page.parent / link).exists()]


def test_the_python_pages_code_runs():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)), names)
    assert abs(names["best"] - 1).max() < 0.5 and names["episode"](names["program"], 0) >= -1
