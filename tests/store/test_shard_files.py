"""Every reader notices a file that is not the shard that its receipt describes."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from bogglelab.store import shard_files
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.shard_files import check_shards
from tests.runner.runs import assert_same, invoke, run, shards, state

RELEASED = Path(__file__).with_name("format_1")


@pytest.fixture(params=["today's", "version 1.0's"])
def folder(request, tmp_path):
    if request.param == "today's":
        run(RELEASED / "finished.toml", tmp_path / "run")
        return tmp_path / "run"
    return shutil.copytree(RELEASED / "finished", tmp_path / "run")


def check(folder, **options):
    opened = RunFolder.open(folder)
    check_shards(opened, [s for entry in opened.entries for s in opened.finished(entry)], **options)


def overwrite_at_the_same_size(path, other):
    """Parquet is read from its end, so padding at the start of the footer changes nothing."""
    data = other.read_bytes()
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    padding = path.stat().st_size - len(data)
    path.write_bytes(data[:footer] + bytes(padding) + data[footer:])


def rewrite(path, change=lambda rows: rows):
    parquet = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
    rows = change(parquet.read())
    with pq.ParquetWriter(path, rows.schema, store_schema=False) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata(parquet.metadata.metadata)


@pytest.mark.parametrize("small_bytes", [0, 10**6], ids=["as if large", "small"])
def test_another_shard_of_the_same_size_is_noticed(folder, monkeypatch, small_bytes):
    monkeypatch.setattr(shard_files, "_SMALL_BYTES", small_bytes)
    check(folder)
    smaller, larger = sorted(shards(folder), key=lambda path: path.stat().st_size)
    overwrite_at_the_same_size(larger, smaller)
    assert pq.read_table(larger) == pq.read_table(smaller)
    with pytest.raises(DamageError, match=f"{larger.name} belongs to another run or shard"):
        check(folder)


def test_a_shard_of_a_run_with_other_words_is_noticed(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(shard_files, "_SMALL_BYTES", 0)
    words = (RELEASED / "words.txt").read_text().split()
    (tmp_path / "words.txt").write_text("\n".join(word for word in words if len(word) > 3))
    changes = {"rules.dictionary": str(tmp_path / "words.txt")}
    run(RELEASED / "finished.toml", tmp_path / "other", changes)
    other = shards(tmp_path / "other")[0]
    overwrite_at_the_same_size(shards(folder)[0], other)
    with pytest.raises(DamageError, match="belongs to another run"):
        check(folder)


def test_another_variants_shard_is_noticed_without_a_name_in_its_footer(tmp_path, monkeypatch):
    monkeypatch.setattr(shard_files, "_SMALL_BYTES", 0)
    folder = shutil.copytree(RELEASED / "half-finished", tmp_path / "run")
    same_ids = [path for path in shards(folder) if path.name[3:] == shards(folder)[0].name[3:]]
    smaller, *_, larger = sorted(same_ids, key=lambda path: path.stat().st_size)
    overwrite_at_the_same_size(larger, smaller)
    with pytest.raises(DamageError, match="belongs to another run or shard"):
        check(folder)


def test_edited_scores_are_noticed(folder):
    def doubled(rows):
        return rows.set_column(3, rows.field("score"), pc.multiply(rows["score"], 2))

    rewrite(shards(folder)[0], doubled)
    with pytest.raises(DamageError, match=r"bytes instead of|another run"):
        check(folder)


def test_equal_rows_in_other_bytes_are_sound_and_other_boards_are_not(folder):
    rewrite(shards(folder)[0])
    check(folder, thorough=True)
    assert (state(folder), invoke("verify", folder).exit_code) == ("complete", 0)

    def one_board_changed(rows):
        boards = rows["board"].to_pylist()
        return rows.set_column(1, rows.field("board"), [[boards[1], *boards[1:]]])

    rewrite(shards(folder)[0], one_board_changed)
    assert "differs from its boards solved again" in invoke("verify", folder).stdout


def test_a_truncated_shard_is_not_complete_and_run_solves_it_again(folder, tmp_path):
    expected, path = shutil.copytree(folder, tmp_path / "expected"), shards(folder)[1]
    path.write_bytes(path.read_bytes()[:100])
    status = invoke("status", folder, "--require-complete")
    assert status.exit_code == 1
    assert f"{folder}/boards/{path.name} has 100 bytes instead of" in status.stdout
    assert json.loads(invoke("status", folder, "--json").stdout) == {
        "state": "stopped",
        "boards_done": 60,
        "boards_total": 120,
        "damaged": [f"boards/{path.name}"],
    }
    assert run(RELEASED / "finished.toml", folder).boards == 60
    assert_same(folder, expected)
    assert (folder / "_damaged/boards" / path.name).stat().st_size == 100
