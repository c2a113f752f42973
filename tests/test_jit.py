"""The cache of compiled code, and kernels compiled in other ways, each in real processes."""

import os
import subprocess
import sys

from tests.support import COMMAND, ROOT, bogglelab

KERNELS = """
from bogglelab.jit import kernel
from helper import offset

@kernel
def shifted(number):
    return number + offset()
"""
HELPER = "from bogglelab.jit import inline\n\n@inline\ndef offset():\n    return {}\n"
CALLER = """
import logging, sys
logging.basicConfig(level=logging.INFO)
from kernels import shifted
print(shifted(eval(sys.argv[1])))
"""


def start(folder, argument, cache):
    environment = {**os.environ, "BOGGLELAB_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", CALLER, argument]
    return subprocess.Popen(command, cwd=folder, env=environment, **pipes)


def write_kernels(folder, offset):
    if not (folder / "kernels.py").exists():
        (folder / "kernels.py").write_text(KERNELS)
    (folder / "helper.py").write_text(HELPER.format(offset))


def test_processes_that_start_together_compile_each_signature_once(tmp_path):
    write_kernels(tmp_path, 1)
    processes = [start(tmp_path, argument, tmp_path / "cache") for argument in ["1", "1.5"] * 2]
    results = [process.communicate() for process in processes]
    assert [out.strip() for out, _ in results] == ["2", "2.5"] * 2
    assert sum("Compiling" in notes for _, notes in results) == 2


def test_an_edit_to_a_function_that_a_kernel_calls_is_noticed(tmp_path):
    for offset in (1, 2):
        write_kernels(tmp_path, offset)
        assert start(tmp_path, "10", tmp_path / "cache").communicate()[0] == f"{10 + offset}\n"


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    write_kernels(tmp_path, 1)
    out, notes = start(tmp_path, "1", tmp_path / "helper.py" / "cache").communicate()
    assert out == "2\n"
    assert "BOGGLELAB_CACHE_DIR" in notes


def test_only_a_first_solve_says_that_it_compiles(tmp_path):
    environment = {**os.environ, "BOGGLELAB_CACHE_DIR": str(tmp_path)}
    first, second = (bogglelab("solve", "CA/TS", "--plain", env=environment) for _ in range(2))
    assert "Compiling" in first.stderr
    assert second.stderr == ""
    assert "CATS" in first.stdout.split()
    assert first.stdout == second.stdout


def run_tests(selection, *paths, **environment):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", selection]
    environment = {**os.environ, **environment}
    done = subprocess.run([*command, *paths], cwd=ROOT, env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_kernels_stay_within_their_arrays():
    paths = ["tests/solver", "tests/generate", "tests/optimize/test_parts.py"]
    slow = ["avx", "more-tiles and (40 or 32)", "princeton", "rejected", "real_dice"]
    run_tests(" and ".join(f"not ({s})" for s in slow), *paths, NUMBA_BOUNDSCHECK="1")


def test_the_portable_path_works_when_compiled_for_a_generic_cpu():
    generic = {"NUMBA_CPU_NAME": "generic"}
    run_tests("portable and not 40-more", "tests/solver/test_agreement.py", **generic)
    environment = {**os.environ, **generic, "BOGGLELAB_SIMD": "avx2"}
    refused = subprocess.run([*COMMAND, "search"], env=environment, capture_output=True, text=True)
    assert refused.returncode == 2
    assert "this CPU runs only portable" in refused.stderr
