"""The wheel is built from a list of packages, which a checkout's own tests never read."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_listed_packages_are_those_in_the_source():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    listed = set(settings["packages"]) - set(settings["package-dir"])
    top_level = {name.partition(".")[0] for name in listed}
    folders = {module.parent for name in top_level for module in (ROOT / name).rglob("*.py")}
    assert listed == {".".join(folder.relative_to(ROOT).parts) for folder in folders}
