"""Calls written against a release keep working."""

import inspect
from operator import attrgetter

import spinney


def test_release_1_1_keeps_its_names_places_and_defaults(root):
    lines = (root / "tests/compatibility/python_1_1.txt").read_text().splitlines()
    assert len(lines) > 20
    for line in lines:
        name, *frozen = line.split("\t")
        found = attrgetter(name)(spinney)
        if not frozen:
            continue
        parameters = inspect.signature(found).parameters.values()
        now = [p.name if p.default is p.empty else f"{p.name}={p.default!r}" for p in parameters]
        by_place = frozen[: frozen.index("*")] if "*" in frozen else frozen
        assert now[: len(by_place)] == by_place, name
        assert set(frozen) - {"*"} <= set(now), name
        assert all(p.default is not p.empty for p in parameters if p.name in set(now) - set(frozen))
