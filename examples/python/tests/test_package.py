"""The stubs, the docstrings and the manual are true to the package."""

import ast
import inspect
import re
from pathlib import Path

import tomllib

import spinney
from spinney import _core


def declared_in(body):
    targets = [getattr(node, "target", None) or getattr(node, "targets", [0])[0] for node in body]
    names = {getattr(node, "name", "_") for node in body if not isinstance(node, ast.Import)}
    return public(names | {target.id for target in targets if target})


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_stub_declares_what_the_module_has():
    stub = ast.parse((Path(spinney.__file__).parent / "_core.pyi").read_text())
    assert declared_in(stub.body) == public(vars(_core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared_in(node.body) == public(vars(getattr(_core, node.name))), node.name


def test_all_that_is_public_has_a_docstring():
    for name in public(spinney.__all__):
        item = getattr(spinney, name)
        assert item.__doc__, name
        for member, value in inspect.getmembers(item, inspect.isfunction):
            assert member.startswith("_") or value.__doc__, f"{name}.{member}"


def test_the_distribution_has_the_librarys_version(root):
    settings = tomllib.loads((root / "examples/python/pyproject.toml").read_text())
    assert settings["project"]["version"] == spinney.__version__


def test_the_manuals_code_runs(root, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    pages = (root / "README.md").read_text() + (root / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    names = {}
    exec("".join(blocks), names)
    assert names["accuracy"] > 0.75
