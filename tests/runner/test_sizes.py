import itertools

import pytest

from bogglelab import InputError
from bogglelab.config.run_config import load_run_config
from bogglelab.messages import duration, size
from bogglelab.progress import board_progress
from bogglelab.runner.plan import plan
from bogglelab.runner.schedule import batches


def planned(config, overrides, standing=None):
    return plan(load_run_config(config, {"output.shard_size": 1, **overrides}), standing, "run")


@pytest.mark.parametrize("count", [1, 10**6, 10**9, 10**13])
@pytest.mark.parametrize("side", [2, 5, 100])
def test_chosen_sizes_cover_any_count_within_the_limit_on_files(config, count, side):
    boards = {"count": count, "letters": "uniform", "rows": side, "cols": side}
    settings = load_run_config({"boards": boards, "rules": config["rules"]})
    (segment,) = plan(settings, None, "run").entries[0].segments
    assert (segment.start, segment.stop) == (0, count)
    assert len(segment.starts) <= 1_000_000

    edges = list(itertools.islice(batches(settings.variants[0], 5, 200_005), 100_000))
    assert [start for start, _ in edges] + [200_005] == [5] + [stop for _, stop in edges]
    assert max(stop - start for start, stop in edges) * side**2 < 4_000_000


def test_an_extension_cannot_pass_the_limit_on_files(config):
    standing = planned(config, {"boards.count": 999_999})
    with pytest.raises(InputError, match="1,000,001 files; the limit is 1,000,000"):
        planned(config, {"boards.count": 1_000_019, "output.shard_size": 10}, standing)


def test_amounts_read_as_people_say_them():
    durations = [duration(seconds) for seconds in (0.26, 42, 59.9, 3599.9, 90_000)]
    assert durations == ["0.3 s", "42 s", "1 min 0 s", "1 h 0 min", "1 day 1 h"]
    assert [size(n) for n in (12, 999_999, 2.28e11)] == ["12 bytes", "1 MB", "228 GB"]
    assert str(board_progress(999, 1000, 0.5)) == (
        "999 of 1,000 boards (99%), 0.5 boards/s, 2.0 s left"
    )
