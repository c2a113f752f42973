"""A proof as an overnight job: its folder, its stops, and when it may say "proved"."""

import json
import shutil
import signal
import time

import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.errors import RunError
from bogglelab.explore.prove import chunk_task, class_search, proof_forecast, question
from bogglelab.explore.prove import prove as prove_module
from bogglelab.explore.prove.chunk_task import ChunkTask
from bogglelab.store.proof_folder import ProofFolder
from tests.runner.conftest import bucket, s3_server  # noqa: F401 (they are fixtures)
from tests.runner.runs import WORDS, invoke, process, wait_for
from tests.runner.test_executors import scheduler, worker
from tests.support import COMMAND, posix_only

GAME = {"rows": 2, "cols": 3, "dictionary": "us", "at_least": 60}
ARGUMENTS = ["prove", "--rows", 2, "--cols", 3, "--dictionary", "us", "--at-least", 60]


def prove(out=None, **changes):
    return bogglelab.prove(out=out, **{"workers": 1, "progress": False, **GAME, **changes})


def records(folder):
    return sorted((folder / "_classes").glob("*"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    assert len(prove(folder)) > 20
    return folder


@pytest.fixture
def expected(finished):
    return bogglelab.load(finished)


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def assert_proved(found, expected):
    assert found.attrs["proved"]
    assert found.equals(expected)


def test_the_folder_opens_and_the_same_command_searches_nothing_again(copy, expected, monkeypatch):
    monkeypatch.delattr(ChunkTask, "run")
    assert_proved(prove(copy), expected)
    assert (
        bogglelab.sql(copy, "SELECT max(score) AS best FROM boards")["best"][0]
        == expected["score"][0]
    )
    assert "is a proof, and is complete" in invoke("status", copy, "--require-complete").stdout
    document = json.loads(invoke(*ARGUMENTS, "--out", copy, "--json").stdout)
    assert (document["proved"], document["at_least"]) == (True, 60)
    assert document["boards"][0] == json.loads(
        invoke("solve", expected["board"][0], "--dictionary", "us", "--json").stdout
    )
    assert_proved(prove(copy, at_least=65), expected.query("score >= 65"))


def test_nothing_is_proved_until_every_part_is_done(tmp_path, expected):
    for part in (2, 0):
        assert not prove(tmp_path, part=f"{part}/3").attrs["proved"]
    result = invoke(*ARGUMENTS, "--out", tmp_path, "--part", "0/3")
    assert (result.exit_code, "Not proved" in result.stdout) == (0, True)
    with pytest.raises(InputError, match="holds a proof"):
        bogglelab.load(tmp_path)
    assert_proved(prove(tmp_path, part="1/3"), expected)
    assert_proved(bogglelab.load(tmp_path), expected)


@pytest.mark.parametrize("harm", ["flip", "empty", "delete", "swap"])
def test_a_damaged_record_proves_nothing_until_it_is_searched_again(copy, expected, harm):
    first, second, *_ = records(copy)
    data = second.read_bytes()
    flipped = data[:40] + bytes([data[40] ^ 1]) + data[41:]
    second.write_bytes(
        {"flip": flipped, "empty": b"", "delete": b"", "swap": first.read_bytes()}[harm]
    )
    if harm == "delete":
        second.unlink()
    assert not prove(copy, part="0/2").attrs["proved"]
    assert invoke("status", copy, "--require-complete").exit_code == 1
    assert_proved(prove(copy), expected)


def test_a_damaged_plan_is_refused_and_damaged_words_are_replaced(copy, expected):
    next((copy / "_inputs").iterdir()).write_bytes(b"?")
    records(copy)[0].unlink()
    assert_proved(prove(copy), expected)
    plan = copy / "proof.json"
    plan.write_text(plan.read_text().replace('"positions":64', '"positions":32'))
    with pytest.raises(RunError, match=r"proof\.json is damaged"):
        prove(copy)
    assert_proved(prove(copy, overwrite=True), expected)


def test_asking_a_higher_score_leaves_the_folders_boards_alone(tmp_path, expected):
    prove(tmp_path)
    assert len(prove(tmp_path, at_least=70)) < len(expected)
    assert len(bogglelab.load(tmp_path)) == len(expected)


def test_work_for_a_higher_score_does_not_count_towards_a_lower(tmp_path, expected):
    prove(tmp_path, part="0/2")
    assert prove(tmp_path, at_least=70).attrs["proved"]
    assert not prove(tmp_path, part="0/2").attrs["proved"]
    assert_proved(prove(tmp_path), expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at_least": 59}, "--at-least 60 → --at-least 59"),
        ({"at_least": None}, "--at-least 60 → --top 10"),
        ({"min_length": 4}, "rules.min_length: 3 → 4"),
        ({"objective": "word_count"}, "objective: score → word_count"),
        ({"rollable": True}, "--rollable is new"),
        ({"cells": "ab . ./. . ."}, "--cells differ"),
    ],
)
def test_another_question_is_refused_by_name(finished, changes, message):
    with pytest.raises(InputError, match=message):
        prove(finished, **changes)


def test_no_other_command_writes_over_a_proof_or_a_proof_over_anything(finished, tmp_path):
    with pytest.raises(InputError, match="not a run folder"):
        bogglelab.run({}, out=finished, count=1, overwrite=True)
    with pytest.raises(InputError, match="holds something else"):
        bogglelab.search(out=finished, overwrite=True)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="not a proof's folder"):
        prove(tmp_path, overwrite=True)


def test_a_class_that_is_stopped_after_every_step_still_reaches_its_end(tmp_path, monkeypatch):
    game = {"cells": "bpst aeo nrt/aeo nrst aeio", "dictionary": set(WORDS), "at_least": 16}
    whole = prove(**game)
    monkeypatch.setattr(class_search, "_BOARDS_AT_ONCE", 2)
    monkeypatch.setattr(chunk_task, "_LEAST_SECONDS", 1e-9)
    monkeypatch.setattr(time, "monotonic", time.perf_counter)  # Windows's own ticks too seldom
    run = ChunkTask.run
    monkeypatch.setattr(
        ChunkTask, "run", lambda task, report: run(task._replace(stop_at=0), report)
    )
    starts = 1
    while not (found := prove(tmp_path, **game)).attrs["proved"]:
        starts += 1
        assert starts < 500
        assert set(found["board"]) <= set(whole["board"])
        assert not bogglelab.load(tmp_path).attrs["proved"]
    assert starts > 5
    assert_proved(found, whole)


def test_a_class_is_saved_as_it_goes(tmp_path, monkeypatch):
    game = {"cells": "bpst aeo nrt/aeo nrst aeio", "dictionary": set(WORDS), "at_least": 16}
    whole, write = prove(**game), ProofFolder.write
    monkeypatch.setattr(class_search, "_BOARDS_AT_ONCE", 2)

    def write_and_stop_within_a_class(folder, record):
        write(folder, record)
        if record.pending and record.boards:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(chunk_task, "_SAVE_SECONDS", 0)
        patch.setattr(ProofFolder, "write", write_and_stop_within_a_class)
        prove(tmp_path, **game)
    assert_proved(prove(tmp_path, **game), whole)


def test_the_boards_of_an_unfinished_start_never_pass_for_the_answer(copy, monkeypatch):
    records(copy)[0].unlink()
    monkeypatch.setattr(prove_module._Proof, "_conclude", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        prove(copy)
    assert json.loads(invoke("status", copy, "--json").stdout)["state"] == "stopped"


def test_a_folder_that_was_asked_too_low_a_score_keeps_its_first_whole_answer(
    tmp_path, expected, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="More than"):  # noqa: PT012
        patch.setattr(question, "MAX_BOARDS_LISTED", 12)
        prove(tmp_path, at_least=20)
    prove(tmp_path)
    assert len(prove(tmp_path, at_least=65)) < len(expected)
    assert_proved(bogglelab.load(tmp_path), expected)


def test_an_either_or_tile_may_be_in_every_cell_that_names_it():
    letters = {"A": 1, "B": 1, "(A|B)": 0.01}
    found = prove(
        letters=letters, cells="(A|B) (A|B)/A B", rows=2, cols=2, dictionary={"ABBA"}, at_least=1
    )
    assert found["board"].tolist() == ["(A|B)(A|B)/AB"]


def test_too_many_boards_stop_a_proof_but_ties_below_the_best_do_not(monkeypatch):
    monkeypatch.setattr(question, "MAX_BOARDS_LISTED", 12)
    game = {"rows": 1, "cols": 4, "dictionary": {"ABC", "ZYX", "ZYXW"}, "at_least": None}
    with pytest.raises(InputError, match=r"More than 12 boards reach 1, .* higher score"):
        prove(**game | {"at_least": 1})
    with pytest.raises(InputError, match=r"More than 12 boards reach 1, .* in place of --top"):
        prove(**game, top=2)
    monkeypatch.setattr(
        "bogglelab.explore.prove.proof_plan._FEW_BOARDS", 10**9
    )  # so it starts from 0
    assert prove(**game, top=1)["board"].tolist() == ["WXYZ/"]


def test_a_proof_that_misses_a_board_from_the_search_is_not_believed(monkeypatch):
    step = class_search.ClassSearch.step
    monkeypatch.setattr(class_search.ClassSearch, "step", lambda s, least: step(s, least + 3))
    with pytest.raises(RunError, match="The proof missed the board"):
        prove(at_least=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"adjacency": "none"}, "any-order play"),
        ({"letters": {"A": 1, "?": 1}}, "a blank"),
        ({"layout": "?../..."}, "a blank"),
        ({"cells": "a? . ./. . ."}, "a blank"),
        ({"letter_values": "ruzzle", "bonuses": {"DL": 1}}, "placed at random"),
        ({"objective": "score / word_count"}, "only score and word_count"),
        ({"rows": 5, "cols": 5}, "up to 16 cells"),
        ({"rows": 100, "cols": 100}, "up to 16 cells"),
        ({"top": 3}, "do not go together"),
        ({"at_least": -1}, "too small"),
        ({"keep": "score > 1"}, "no effect on `prove`"),
        ({"cells": "a b c/d e"}, "row 2 has 2 cells"),
        ({"cells": "a b/c d"}, "Leave out --rows and --cols"),
        ({"cells": "a,e . ./. . ."}, '"," is not a letter'),
        ({"cells": "a . ./. . .", "layout": "B../..."}, "boards.layout has B at r0c0"),
        ({"cells": "Th . ./. . .", "rollable": True}, "r0c0 can be rolled"),
    ],
)
def test_what_cannot_be_proved_is_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        prove(tmp_path / "proof", **changes)
    assert not (tmp_path / "proof").exists()


def test_a_configs_keep_is_ignored_and_cells_may_be_typed_in_any_case(expected):
    assert_proved(prove(config={"output": {"keep": "score < 5"}}), expected)
    found = prove(cells="CQ a Th\n # eI s ", at_least=0)["board"]
    assert sorted(found) == [f"{first}ATh/#{second}S" for first in ("C", "Qu") for second in "EI"]


def test_a_dry_run_gives_ranges_and_writes_nothing(tmp_path):
    result = invoke(*ARGUMENTS, "--dry-run", "--out", tmp_path / "proof", "--json")
    found = json.loads(result.stdout)
    assert found["classes"] == found["classes_sampled"] == 24  # of 64, by turns and reflections
    assert 0 < found["cpu_seconds"][0] < found["cpu_seconds"][1]
    assert not (tmp_path / "proof").exists()


@pytest.mark.parametrize("limit", ["_MANY_CLASSES", "_COUNTLESS_BOARDS"])
def test_a_very_large_proof_says_so_at_its_start(monkeypatch, caplog, limit):
    monkeypatch.setattr(prove_module, limit, 24)
    monkeypatch.setattr(proof_forecast, "_seconds_range", lambda *_: (9 * 86_400, 1e9))
    prove()
    assert "at least 9 days 0 h of one core. Without --out" in caplog.text


@pytest.mark.slow
def test_a_time_limit_exits_with_3_and_short_runs_reach_the_end(tmp_path, expected):
    stopped = invoke(*ARGUMENTS, "--out", tmp_path, "--time-limit", 0.001, "--workers", 2, "--json")
    assert (stopped.exit_code, json.loads(stopped.stdout)["proved"]) == (3, False)
    assert 0 < len(records(tmp_path)) < 32
    assert_proved(prove(tmp_path, workers=2), expected)


@pytest.mark.slow
@posix_only("signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_long_proof_stops_at_a_signal_and_keeps_its_records(tmp_path, name):
    number = getattr(signal, name)
    cells = "/".join(["aeiou rstln aeio rstlnd"] * 4)
    command = [*COMMAND, "prove", "--cells", cells, "--at-least", 3300, "--out", tmp_path]
    with process([*command, "--workers", 1]) as proof:
        wait_for(lambda: records(tmp_path) or proof.poll() is not None)
        proof.send_signal(number)
        _, notes = proof.communicate(timeout=30)
    assert proof.returncode == (130 if number == signal.SIGINT else -number), notes
    status = json.loads(invoke("status", tmp_path, "--json").stdout)
    assert (status["state"], status["cpu_seconds"] > 0) == ("stopped", True)


@pytest.mark.slow
def test_a_proof_runs_on_a_dask_cluster_into_s3(bucket, expected):  # noqa: F811 (it is a fixture)
    with scheduler() as (address, _), worker(address):
        assert_proved(prove(f"{bucket}/proof", scheduler=address, workers=None), expected)
    assert_proved(bogglelab.load(f"{bucket}/proof"), expected)
