"""The cache of compiled code, in real processes."""

import os
import shutil
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": "",
    "kernels.py": """
from bogglelab.jit import kernel
from toy import (
    helper,
)

@kernel
def shifted(number):
    return number + helper.offset()
""",
    "helper.py": """
from bogglelab.jit import inline
from toy.constants import OFFSET

@inline
def offset():
    return OFFSET
""",
    "constants.py": "OFFSET = 1",
    "unrelated.py": "",
}
CALLER = """
import logging
logging.basicConfig(level=logging.INFO)
import toy.unrelated
from toy.kernels import shifted
{}
print(shifted(1), shifted(1.5))
"""


def start(folder, prelude="", **environment):
    environment = {**os.environ, "BOGGLELAB_CACHE_DIR": str(folder / "cache"), **environment}
    command = [sys.executable, "-B", "-c", CALLER.format(prelude)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, env=environment, **pipes)


def notes_of(process, answer="2 2.5\n"):
    out, notes = process.communicate()
    assert (out, process.returncode) == (answer, 0), notes
    return notes


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A package whose cache was filled by two processes that started together."""
    folder = tmp_path_factory.mktemp("original")
    (folder / "toy").mkdir()
    for name, text in SOURCES.items():
        (folder / "toy" / name).write_text(text)
    assert "Compiling" in "".join(notes_of(process) for process in [start(folder), start(folder)])
    return folder


@pytest.fixture
def warm(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copy)


def test_code_is_reused_from_another_path_and_after_an_unrelated_edit(warm):
    (warm / "toy" / "unrelated.py").write_text("EDITED = True")
    assert notes_of(start(warm)) == ""
    assert len(list((warm / "cache").iterdir())) == 2


def test_an_edit_to_a_constant_two_imports_away_is_noticed(warm):
    (warm / "toy" / "constants.py").write_text("OFFSET = 2")
    assert "Compiling" in notes_of(start(warm), "3 3.5\n")


@pytest.mark.slow
@pytest.mark.parametrize("setting", [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_code_compiled_in_another_way_is_not_used(warm, setting):
    assert "Compiling" in notes_of(start(warm, **setting))


DAMAGE = {
    "emptied and cut": lambda one, other: (b"", other[: len(other) // 2]),
    "altered and misplaced": lambda one, other: (one[:500] + b"\xff" * 64 + one[564:], one),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_files_are_replaced(warm, damage):
    files = list((warm / "cache").iterdir())
    spoiled = DAMAGE[damage](*(file.read_bytes() for file in files))
    for file, content in zip(files, spoiled, strict=True):
        file.write_bytes(content)
    assert "Compiling" in notes_of(start(warm))
    assert not {file.read_bytes() for file in files} & set(spoiled)
    assert notes_of(start(warm)) == ""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_costs_only_time_and_leaves_nothing(warm):
    shutil.rmtree(warm / "cache")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))"
    assert notes_of(start(warm, limit)).count("BOGGLELAB_CACHE_DIR") == 1
    assert not list((warm / "cache").iterdir())


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="patches fcntl")
def test_a_disk_without_locks_still_keeps_code(warm):
    shutil.rmtree(warm / "cache")
    no_locks = "import fcntl; fcntl.flock = fcntl.lockf = fcntl.fcntl = None"
    assert "BOGGLELAB_CACHE_DIR" not in notes_of(start(warm, no_locks))
    assert len(list((warm / "cache").iterdir())) == 2


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_costs_only_time_and_leaves_nothing(warm):
    (warm / "temporary").mkdir()
    beneath_a_file = str(warm / "toy" / "helper.py" / "cache")
    process = start(warm, BOGGLELAB_CACHE_DIR=beneath_a_file, TMPDIR=str(warm / "temporary"))
    assert notes_of(process).count("BOGGLELAB_CACHE_DIR") == 1
    assert not list((warm / "temporary").iterdir())
