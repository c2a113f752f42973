"""Runs in S3, against a server on localhost that misbehaves on request."""

import itertools
import json
import threading

import fsspec
import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.errors import RunError
from bogglelab.runner.verify import verify_run
from bogglelab.store.locations import storage_at
from bogglelab.store.storage import AccessError, OutageError
from tests.runner.runs import assert_same, invoke, run
from tests.runner.s3_server import CUT

pytestmark = pytest.mark.slow

DENIED, FAILING = (403, "AccessDenied"), (500, "InternalError")


def test_s3_extends_repairs_and_overwrites(config, s3, tmp_path):
    place, fs = f"{s3.url}/it's [new]", fsspec.filesystem("s3", skip_instance_cache=True)
    run(config, tmp_path / "expected")
    run(config, place, {"boards.seed": 8, "output.keep": {"score": "1.."}})
    run(config, place, {"boards.count": 120}, overwrite=True)
    assert bogglelab.run(config, out=place, workers=1, progress=False) == place
    storage = storage_at(place)
    assert storage.names("kept") == []

    name = storage.names_under("boards")[0]
    fs.pipe_file(f"{place}/{name}", b"PAR1")
    assert [fault.file for fault in verify_run(place, repair=True).faults] == [name]
    assert run(config, place).boards == 100
    assert_same(place, tmp_path / "expected")
    assert verify_run(place).faults == []


def test_every_command_reads_a_run_in_s3(config, s3, tmp_path):
    place, local = f"{s3.url}/run", tmp_path / "run"
    for folder in (place, local):
        run(config | {"sweep": {"rules.min_length": [3, 4]}}, folder)
    for command, *arguments in [
        ["status"],
        ["verify"],
        ["summary"],
        ["compare"],
        ["sql", "SELECT sum(score) AS total, (SELECT count(*) FROM words) AS words FROM boards"],
    ]:
        ours, theirs = (invoke(command, f, *arguments, "--json") for f in (place, local))
        assert ours.exit_code == 0, ours.stderr
        assert json.loads(ours.stdout) == json.loads(theirs.stdout)
    assert bogglelab.load(place).equals(bogglelab.load(local))
    assert invoke("report", place).exit_code == 0
    assert b"<html" in storage_at(place).read("report.html")


def test_s3_files_are_exclusive_and_whole_even_in_parts(s3, monkeypatch):
    monkeypatch.setattr("bogglelab.store.s3._PART_BYTES", 40)
    monkeypatch.setattr("moto.s3.models.S3_UPLOAD_PART_MIN_SIZE", 1)
    storage = storage_at(f"{s3.url}/run")
    assert [storage.create("once", data) for data in (b"first", b"second")] == [True, False]
    storage.write("large", b"x" * 100)
    with pytest.raises(KeyError), storage.writing("broken") as file:  # noqa: PT012
        file.write(b"x" * 100)
        raise KeyError
    assert [storage.read(name) for name in storage.names()] == [b"x" * 100, b"first"]
    assert storage.read("once", 1, 3) == b"ir"


def test_a_missing_bucket_or_run_is_bad_input(config, s3):
    with pytest.raises(InputError, match="there is no bucket"):
        run(config, f"{s3.url}-not/run")
    with pytest.raises(InputError, match="does not exist"):
        bogglelab.summary(f"{s3.url}/nothing")
    for place in ("s3://", "ftp://127.0.0.1/run"):
        with pytest.raises(InputError, match="s3://BUCKET/FOLDER"):
            run(config, place)


@pytest.mark.parametrize(
    ("fault", "begins_at"), [(CUT, "boards/000-00000000000100"), (FAILING, "words.parquet")]
)
def test_an_outage_is_waited_out_and_logged(config, s3, expected, short_outages, fault, begins_at):
    failures = []

    def outage(request):
        is_first = request.method == "PUT" and begins_at in request.path.split("/run/")[-1][:30]
        if (failures or is_first) and len(failures) < 8:
            failures.append(request)
            return fault
        return None

    s3.fault = outage
    run(config, f"{s3.url}/run")
    assert len(failures) == 8
    assert_same(f"{s3.url}/run", expected)
    storage = storage_at(f"{s3.url}/run")
    (log,) = (storage.read(name).decode() for name in storage.names_under("logs"))
    assert log.index("cannot be reached") < log.index("The outage is over")


def test_keys_that_are_limited_to_one_prefix_suffice(config, s3, expected):
    def policy(request):
        key = request.path.removeprefix(f"/{s3.bucket}").lstrip("/")
        if not (key or request.args.get("prefix", "")).startswith("team/run/"):
            return DENIED
        # Without the right to list the bucket, a missing object is denied too.
        is_read = key and request.method in ("GET", "HEAD")
        return DENIED if is_read and s3.ask("HEAD", f"/{key}").status_code == 404 else None

    s3.fault, place = policy, f"{s3.url}/team/run"
    with pytest.raises(InputError, match="does not exist"):
        bogglelab.summary(place)
    run(config, place)
    assert verify_run(place).faults == []
    assert bogglelab.load(place).equals(bogglelab.load(expected))
    with pytest.raises(InputError, match=r"No permission for s3://.*/other"):
        run(config, f"{s3.url}/other")


@pytest.mark.parametrize(
    "answers",
    [
        lambda: iter([(409, "ConditionalRequestConflict")] * 2),
        lambda: itertools.repeat((501, "NotImplemented")),
        lambda: itertools.repeat((400, "NotImplemented")),
    ],
    ids=["conflict", "501", "400"],
)
def test_a_conditional_write_that_conflicts_or_is_unknown_still_creates_once(s3, answers):
    answers = answers()
    s3.fault = lambda request: next(answers, None) if "If-None-Match" in request.headers else None
    storage = storage_at(f"{s3.url}/run")
    assert [storage.create("once", data) for data in (b"first", b"second")] == [True, False]
    assert storage.read("once") == b"first"


def test_a_file_that_cannot_be_read_is_not_called_damaged(config, s3):
    place = f"{s3.url}/run"
    run(config, place)
    readers = {
        "/boards/": ["verify", "sql", bogglelab.load],
        "/words.parquet": ["verify", "status"],
        "/_sums/": ["summary"],
    }
    for fault, kind, words in [
        (DENIED, AccessError, "No permission"),
        (FAILING, OutageError, "cannot be reached"),
    ]:
        for part, commands in readers.items():
            s3.fault = lambda request: fault if part in request.path else None  # noqa: B023
            for command in commands:
                if callable(command):
                    with pytest.raises(kind):
                        command(place)
                    continue
                done = invoke(command, place, *["FROM boards"] * (command == "sql"))
                assert done.exit_code == 1
                assert words in done.stderr
                assert "--repair" not in done.stderr


@pytest.mark.parametrize("can_abort", [True, False])
def test_an_upload_in_parts_that_fails_leaves_no_parts(s3, monkeypatch, can_abort):
    def has_parts():
        return "<Upload>" in s3.ask("GET", "?uploads").text

    def fail(request):
        is_abort = request.method == "DELETE" and not can_abort
        return FAILING if is_abort or request.args.get("partNumber") == "2" else None

    monkeypatch.setattr("bogglelab.store.s3._PART_BYTES", 40)
    monkeypatch.setattr("moto.s3.models.S3_UPLOAD_PART_MIN_SIZE", 1)
    storage, s3.fault = storage_at(f"{s3.url}/run"), fail
    with pytest.raises(OutageError):
        storage.write("large", b"x" * 100)
    assert (storage.names(), has_parts()) == ([], not can_abort)
    s3.fault = lambda request: None
    storage.write("large", b"x" * 100)
    assert not has_parts()


def test_a_listing_of_several_pages_is_whole(s3, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    storage = storage_at(f"{s3.url}/run")
    for size in range(5):
        storage.write(f"boards/{size}", b"x" * size)
    assert storage.sizes("boards") == {str(size): size for size in range(5)}


@pytest.mark.parametrize(
    ("fault", "error"),
    [(DENIED, AccessError), ((400, "ExpiredToken"), RunError), (CUT, OutageError)],
)
def test_a_shard_that_cannot_be_fetched_is_not_called_damaged(config, s3, fault, error):
    place = f"{s3.url}/run"
    run(config, place)
    s3.fault = lambda r: fault if r.method == "GET" and "/boards/0" in r.path else None
    for ask in (lambda: verify_run(place, repair=True), lambda: bogglelab.load(place)):
        with pytest.raises(error) as raised:
            ask()
        assert "--repair" not in str(raised.value)
    s3.fault = lambda request: None
    assert verify_run(place).sound


def test_a_server_that_takes_no_checksums_and_lists_only_folders_works(config, s3, tmp_path):
    def fault(request):
        has_checksum = any("checksum" in name.lower() for name, _ in request.headers)
        if has_checksum or not request.args.get("prefix", "/").endswith("/"):
            return 400, "InvalidRequest"
        return None

    s3.fault = fault
    run(config, f"{s3.url}/run")
    assert verify_run(f"{s3.url}/run").sound
    s3.fault = lambda request: None
    run(config, tmp_path / "expected")
    assert_same(f"{s3.url}/run", tmp_path / "expected")


def test_a_frozen_server_is_an_outage_after_two_silences(s3, monkeypatch):
    thawed, requests = threading.Event(), []

    def freeze(request):
        requests.append(request.path)
        thawed.wait(60)

    monkeypatch.setattr("bogglelab.store.s3._SILENCE_SECONDS", 0.2)
    s3.fault = freeze
    try:
        with pytest.raises(OutageError):
            storage_at(f"{s3.url}/run", "0123456789ab").write("file", b"")
    finally:
        thawed.set()
    assert len(requests) == 2
