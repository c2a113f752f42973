"""What a race saves, how fast it solves, and whether kills change it.

    python benchmarks/races.py [--rounds 3] [--kills 30]

Twelve variants race for the fewest duds, and two of them are close. A longer race has two that are
equal. Each round also makes a plain run of as many boards, and the speed is the race's share of its
boards a second. Then the race is killed again and again, and compared with one left alone.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from measuring import COMMAND, bogglelab, heading, processor, row, seconds
from soak import differences, finish, kill, start

# Each replaces the Z of one die. The best two, P and D, differ by 4 duds in 10,000 boards.
FACES = "ZJXKVWFBCGPD"
CONFIG = """
boards = {seed = 1}
rules = {dictionary = "us"}
metrics = {dud = {value = "word_count < 30", better = "lower"}}
""" + "".join(f'variants.{face}.boards.dice.HLNNRZ = "HLNNR{face}"\n' for face in FACES)
UNTIL, CEILING = ("--until-best", "dud"), 10**12
TIE_CEILING = 10_240_000


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text()) | {"created": None}


def print_speed(name, config, ceiling, raced, plain, rounds):
    ratios = []
    for _ in range(rounds):
        command = [*COMMAND, "run", config, "--out", raced, "--overwrite", "--count", str(ceiling)]
        racing = seconds(subprocess.run, [*command, *UNTIL], capture_output=True)
        if not manifest_of(raced)["until"]["over"]:
            sys.exit("The race failed.")
        counts = [variant["boards"]["count"] for variant in manifest_of(raced)["variants"]]
        each = sum(counts) // len(counts)
        ratios.append(seconds(bogglelab, "run", config, "--out", plain, "--count", each) / racing)
        shutil.rmtree(plain)
    speed = f"{statistics.median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f})"
    share = f"{sum(counts) / max(counts) / len(counts):.0%}"
    row(name, f"{sum(counts):,}", f"{max(counts):,}", share, f"{racing:.0f} s", speed)
    return racing


def print_kills(config, out, expected, kills, span):
    chance, victims, races = random.Random(1), Counter(), 0
    while victims.total() < kills:
        shutil.rmtree(out, ignore_errors=True)
        run = None
        while True:
            run = run or start(config, out, CEILING, *UNTIL)
            with suppress(subprocess.TimeoutExpired):
                run.wait(chance.uniform(0, span))
            if run.poll() is not None:
                break
            victim, _ = kill(run, chance.choice(["everything", "the parent", "a worker"]))
            victims[victim] += 1
            run = run if victim == "a worker" else None
        finish(run)
        races += 1
        if differences(out, expected) or manifest_of(out) != manifest_of(expected):
            sys.exit("A race that was killed differs from one that was left alone.")
    print(
        f"\n{victims.total()} kills in {races} races: each ended with the same rows and manifest."
    )
    subprocess.run([*COMMAND, "verify", out], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--kills", type=int, default=30)
    options = parser.parse_args()
    print(processor())
    with tempfile.TemporaryDirectory() as scratch:
        config, raced, other = (Path(scratch, name) for name in ("race.toml", "raced", "other"))
        config.write_text(CONFIG)
        bogglelab("run", config, "--out", raced, "--count", 20_000)  # compiles
        heading("Race", "Boards", "The leader's", "Share of that for all", "Time", "Speed")
        tie = config.with_name("tie.toml")
        tie.write_text(CONFIG.replace('"HLNNRD"', '"PHLNNR"'))
        print_speed("A tie", tie, TIE_CEILING, raced, other, options.rounds)
        racing = print_speed("Two are close", config, CEILING, raced, other, options.rounds)
        if options.kills:
            print_kills(config, other, raced, options.kills, span=max(racing / 3, 5))


if __name__ == "__main__":
    main()
