from concurrent.futures import ThreadPoolExecutor

import fsspec
import pandas as pd
import pytest
import s3fs

import bogglelab
from bogglelab.analysis import sql
from bogglelab.analysis.duckdb_files import _SharedFile
from bogglelab.store.storage import AccessError, OutageError
from tests import support
from tests.analysis.making import DICE, answer, make_run
from tests.runner.conftest import bucket, s3, s3_server  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def remote(bucket):  # noqa: F811
    return make_run(f"{bucket}/it's [new]", **DICE)


def test_a_run_in_s3_gives_the_answers_of_a_local_one(remote, experiment):
    for ask in (bogglelab.load, bogglelab.load_words, bogglelab.summary, bogglelab.compare):
        pd.testing.assert_frame_equal(ask(remote), ask(experiment))
    for table in ("boards", "words"):
        select = f"SELECT * FROM {table} ORDER BY ALL LIMIT 2000"
        assert answer("sql", remote, select) == answer("sql", experiment, select)
    for options, name in (([], "report.html"), (["--out", f"{remote}.html"], None)):
        written = answer("report", remote, *options)["report"]
        assert written == (f"{remote}/{name}" if name else f"{remote}.html")
        page = s3fs.S3FileSystem(skip_instance_cache=True).cat_file(written)
        assert b"paired over 3,000 boards" in page


def test_duckdbs_threads_do_not_move_each_others_place_in_a_file(tmp_path):
    (tmp_path / "digits").write_bytes(b"0123456789")
    file = _SharedFile(fsspec.filesystem("file"), str(tmp_path / "digits"))
    file.seek(2)
    with ThreadPoolExecutor(1) as other:
        other.submit(file.seek, 7).result()
        assert (file.read(2), other.submit(file.read, 2).result()) == (b"23", b"78")


def test_a_query_that_leaves_files_in_s3_unread_still_exits(remote):
    result = support.bogglelab("sql", remote, "SELECT board_id FROM boards LIMIT 1", "--csv")
    assert (result.returncode, result.stdout, result.stderr) == (0, "board_id\n0\n", "")


@pytest.mark.parametrize(
    ("fault", "error"),
    [((403, "AccessDenied"), AccessError), ((500, "InternalError"), OutageError)],
)
def test_a_failure_under_duckdb_is_not_called_damage(remote, s3, fault, error, monkeypatch):  # noqa: F811
    def check_and_then_fail(folder):
        check_rows(folder)
        s3.fault = lambda request: fault if ".parquet" in request.path else None

    check_rows = sql._check_rows
    monkeypatch.setattr(sql, "_check_rows", check_and_then_fail)
    with pytest.raises(error):
        sql.query_frame(remote, "SELECT sum(score) FROM boards")
