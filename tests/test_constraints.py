"""The versions that are installed exist for each system."""

import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT


def versions_allowed(lines, name, system):
    """The specifiers for a package that apply on a system."""
    requirements = [Requirement(line) for line in lines if line.startswith(name)]
    return [
        each.specifier for each in requirements if not each.marker or each.marker.evaluate(system)
    ]


@pytest.mark.parametrize(("machine", "is_held_back"), [("x86_64", True), ("arm64", False)])
def test_only_intel_macs_are_held_to_the_last_numba_with_wheels_for_them(machine, is_held_back):
    system = {"sys_platform": "darwin", "platform_machine": machine}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    bounds = versions_allowed(project["dependencies"], "numba", system)
    assert any("0.63" not in bound for bound in bounds) == is_held_back
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    [pin] = versions_allowed(pins, "numba", system)
    assert ("0.62.1" in pin) == is_held_back
