import _thread
import itertools
import logging
import threading
import time

import pytest

from bogglelab import InputError
from bogglelab.parallel import ThreadPool
from bogglelab.progress import Progress, board_progress


def test_results_come_in_the_order_of_the_items_even_if_they_finish_out_of_it():
    second_is_done = threading.Event()

    def square(number):
        if number == 0:
            assert second_is_done.wait(60)
        second_is_done.set()
        return number**2

    pool = ThreadPool(2)
    with pool.running():
        squares = pool.map(square, itertools.count())
        assert list(itertools.islice(squares, 5)) == [0, 1, 4, 9, 16]


def endless(pool):
    while True:
        pool.pause()
        time.sleep(0.001)


def interrupt_and_go_on(pool):
    _thread.interrupt_main()
    endless(pool)


def test_the_time_limit_ends_the_block_and_the_pool_says_so():
    pool = ThreadPool(1, 0.01, keep_partial=True)
    with pool.running():
        pool.start_clock()
        pool.call(lambda: endless(pool))
    assert (pool.is_cut_short, pool.interrupt) == (True, None)


def test_ctrl_c_is_kept_for_a_caller_that_returns_partial_results():
    pool = ThreadPool(1, keep_partial=True)
    with pool.running():
        pool.call(lambda: interrupt_and_go_on(pool))
    assert isinstance(pool.interrupt, KeyboardInterrupt)
    with pool.running():
        assert pool.call(lambda: pool.pause() or "again") == "again"


def test_ctrl_c_is_raised_for_any_other_caller():
    pool = ThreadPool(1)
    with pytest.raises(KeyboardInterrupt), pool.running():
        pool.call(lambda: interrupt_and_go_on(pool))


def test_a_task_that_fails_stops_the_others():
    pool = ThreadPool(2, keep_partial=True)
    with pytest.raises(ZeroDivisionError), pool.running():
        list(pool.map(lambda number: endless(pool) if number else 1 / number, [0, 1]))


@pytest.mark.parametrize("workers", [0, -1, 1.5, "all", True, 10**6])
def test_a_wrong_number_of_workers_is_refused_by_name(workers):
    with pytest.raises(InputError, match=r"^workers: "):
        ThreadPool(workers)


def test_slow_work_shows_its_progress(monkeypatch, caplog):
    monkeypatch.setattr("bogglelab.progress.QUIET_SECONDS", 0)
    pool = ThreadPool(1)
    with caplog.at_level(logging.INFO), pool.running(lambda: board_progress(250, 1000)):
        pool.call(int)
    assert caplog.messages == ["250 of 1,000 boards (25%)"]


def test_progress_shows_100_percent_only_when_all_is_done():
    assert str(Progress("Reading", 9999, 10_000)) == "Reading: 99%"
