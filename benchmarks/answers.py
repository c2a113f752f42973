"""Time and peak memory of the commands that answer questions about a run.

    python benchmarks/answers.py [--boards 100M] [--awkward] [--dir KEEP]

The first table is of a paired experiment with that many rows in all. With --awkward, a second
times `report` on three awkward runs. The exit code is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import COMMAND, bogglelab, cost_of, heading, processor, row

METRIC = ["--metric", "long=longest_length >= 9 and word_count >= 60"]
# The arguments, and the seconds and megabytes allowed for 100 million rows.
ANSWERS = {
    "`summary`": (["summary"], 3, 400),
    "`summary` with a new metric": (["summary", *METRIC], 10, 400),
    "`summary --by`, with about 1,500 values": (["summary", "--json", "--by", "score"], 120, 500),
    "`summary --percentiles` of a ratio": (["summary", "--percentiles"], 60, 500),
    "`histogram` of a ratio": (["histogram"], 60, 500),
    "`sql` with a metric": (["sql", "SELECT avg(rate) FROM boards"], 60, 500),
    "`compare`": (["compare"], 10, 400),
    "`compare` with a new metric": (["compare", *METRIC], 10, 400),
    "`report`": (["report"], 30, 1000),
}
PAIRED = """
boards = {{count = {}, seed = 1}}
rules = {{dictionary = "us"}}
sweep = {{"rules.min_length" = [3, 4]}}
metrics = {{rate = "sqrt(score) / (word_count + words_5 / 7)"}}  # which has millions of values
"""
HISTOGRAM = "import bogglelab, sys; bogglelab.histogram(sys.argv[1], 'rate')"
AWKWARD = {
    "10,000 shards": """
        boards = {count = "1M", seed = 1}
        rules = {dictionary = "us"}
        output = {shard_size = 100}
    """,
    "10 million rows with many distinct scores": """
        boards = {count = "10M", seed = 1}
        rules = {scoring = {3 = 1, 4 = 211, 5 = 40_009, 6 = 4_000_037, 7 = 200_000_033}}
    """,
    "15 variants": """
        boards = {count = "250k", seed = 1}
        sweep = {"boards.dice" = ["new", "classic", "french"], "rules.min_length" = [3, 4, 5, 6, 7]}
    """,
}


def made(folder, config):
    if not (folder / "words.parquet").exists():
        folder.with_suffix(".toml").write_text(config)
        bogglelab("run", folder.with_suffix(".toml"), "--out", folder)
    return folder


def measure(*arguments):
    if arguments[0] == "histogram":  # which is not a command
        return cost_of(sys.executable, "-c", HISTOGRAM, arguments[1])
    return cost_of(*COMMAND, *arguments)


def large_run(parent, rows):
    run = made(parent / f"paired-{rows}", PAIRED.format(rows // 2))
    heading(f"On {rows:,} rows", "Seconds", "Peak MB", "Target")
    for name, ((command, *options), most_seconds, most_megabytes) in ANSWERS.items():
        seconds, _, megabytes = measure(command, run, *options)
        met = seconds < most_seconds and megabytes < most_megabytes
        target = f"{'within' if met else 'MISSES'} {most_seconds} s and {most_megabytes} MB"
        row(name, f"{seconds:.1f}", f"{megabytes:.0f}", target)
        yield met


def awkward_reports(parent):
    heading("`report` on", "CPU seconds")
    for number, (name, config) in enumerate(AWKWARD.items()):
        _, cpu_seconds, _ = measure("report", made(parent / f"awkward-{number}", config))
        row(name, f"{cpu_seconds:.1f}")


def count(text):
    return int(float(text.translate(str.maketrans({"k": "e3", "M": "e6", "B": "e9"}))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--boards", type=count, default="100M", help="0 leaves that table out")
    parser.add_argument("--awkward", action="store_true")
    parser.add_argument("--dir", type=Path, help="keep the runs here, for the next time")
    options = parser.parse_args()
    print(processor())
    with tempfile.TemporaryDirectory() as scratch:
        parent = options.dir or Path(scratch)
        parent.mkdir(parents=True, exist_ok=True)
        met = [*large_run(parent, options.boards)] if options.boards else []
        if options.awkward:
            awkward_reports(parent)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
