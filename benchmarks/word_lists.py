"""Does a word list load in time and memory proportional to its size?

Each form of list is loaded at a tenth of the size and at the whole size, in a fresh process. The
ratios compare the cost per word of the two, so 1 is proportional.
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from bogglelab.game.alphabet import Alphabet
from bogglelab.readers.word_lists import read_word_list

# The start of the file, each entry, and the end.
FORMS = {
    "one a line": ("", "{}\n", ""),
    "accents": ("", "{}é\n", ""),
    "CSV": ("word,count\n", "{},12\n", ""),
    "JSON": ("[", '"{}", ', '"last"]'),
}
WORST_RATIO = 2.0


def write_list(path: Path, form: str, count: int) -> None:
    """Random words of 6 to 12 letters, unsorted, which is the slowest order."""
    random = np.random.default_rng(1)
    letters = random.integers(ord("a"), ord("z") + 1, (count, 12), np.uint8)
    letters[np.arange(12) >= random.integers(6, 13, (count, 1))] = 0
    start, entry, end = FORMS[form]
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        file.writelines(entry.format(word.decode()) for word in letters.view("S12").ravel())
        file.write(end)


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss starts at the parent's peak
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def load(path: Path) -> tuple[float, int]:
    before, start = peak_bytes(), time.perf_counter()
    read_word_list(path, Alphabet())
    return time.perf_counter() - start, peak_bytes() - before


def measure(form: str, count: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        write_list(path := Path(folder) / "words.txt", form, count)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(load, path).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=3_000_000)
    parser.add_argument("--form", choices=FORMS, action="append")
    options = parser.parse_args()
    print(f"{options.words:,} words   seconds      MB   time ratio   memory ratio")
    ratios = []
    for form in options.form or FORMS:
        small_seconds, small_bytes = measure(form, options.words // 10)
        seconds, size = measure(form, options.words)
        slower, larger = seconds / small_seconds / 10, size / max(small_bytes, 1) / 10
        print(f"{form:<16}{seconds:>9.1f}{size / 1e6:>8.0f}{slower:>13.2f}{larger:>15.2f}")
        ratios += slower, larger
    if max(ratios) > WORST_RATIO:
        print(f"Missed: a ratio is over {WORST_RATIO}.")
    return int(max(ratios) > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
