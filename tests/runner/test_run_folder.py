"""`run RUN_FOLDER` needs no config, and no file outside the folder."""

import errno
import shutil
from pathlib import Path

import pytest

import bogglelab
from tests.runner.runs import assert_same, invoke, manifest, run, snapshot, state

STORED = Path(__file__).parents[1] / "store"


@pytest.mark.parametrize("stored_format", [1, 2])
def test_an_old_folder_is_finished_and_then_extended_to_format_3(stored_format, tmp_path):
    stored = STORED / f"format_{stored_format}"
    folder = shutil.copytree(stored / "half-finished", tmp_path / "old")
    assert state(folder) == "stopped"

    assert invoke("run", folder, "--workers", 1).exit_code == 0
    run(stored / "half-finished.toml", tmp_path / "fresh")
    assert_same(folder, tmp_path / "fresh")
    assert manifest(folder)["format"] == stored_format

    assert invoke("run", folder, "--workers", 1, "--count", 333).exit_code == 0
    run(stored / "half-finished.toml", tmp_path / "longer", {"boards.count": 333})
    assert_same(folder, tmp_path / "longer")
    assert manifest(folder)["format"] == 3
    assert bogglelab.verify(folder).sound


def test_a_run_of_a_file_is_mended_after_the_file_and_the_word_list_are_gone(config, tmp_path):
    boards, words = tmp_path / "boards.txt", tmp_path / "words.txt"
    boards.write_text("\n".join(bogglelab.roll(250, seed=1)))
    shutil.copy(config["rules"]["dictionary"], words)
    config |= {"boards": {"file": str(boards)}, "rules": {"dictionary": str(words)}}
    for name in ("run", "expected"):
        run(config, tmp_path / name)
    for path in (boards, words, min((tmp_path / "run/boards").iterdir())):
        path.unlink()
    bogglelab.run(tmp_path / "run", workers=1)
    assert_same(tmp_path / "run", tmp_path / "expected")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--dice", "classic"], "boards.dice"),
        (["--out", "elsewhere"], "output.dir"),
        (["--overwrite"], "overwrite"),
        (["--count", 10], "count"),
    ],
)
def test_what_would_change_the_run_is_refused(config, out, options, cause):
    run(config, out)
    before = snapshot(out)
    result = invoke("run", out, *options)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert snapshot(out) == before


def test_a_dry_run_of_a_folder_changes_nothing(config, out):
    run(config, out)
    before = snapshot(out)
    assert invoke("run", out, "--count", 5000, "--dry-run", "--workers", 1).exit_code == 0
    assert snapshot(out) == before


def test_the_python_function_stops_at_its_time_limit_and_says_how_to_resume(config, out, caplog):
    bogglelab.run(config, out=out, count="10M", shard_size="1k", time_limit=0.01, workers=1)
    assert bogglelab.status(out).state == "stopped"
    assert "To resume, call bogglelab.run(" in caplog.text


def test_sums_that_cannot_be_replaced_do_not_stop_a_run(config, out, expected, monkeypatch):
    def replace(draft, target, replace=Path.replace):
        if target.parent.name == "_sums":
            raise PermissionError(errno.EACCES, "as on Windows, while a reader has it open")
        return replace(draft, target)

    run(config, out, {"boards.count": 200})
    monkeypatch.setattr(Path, "replace", replace)
    run(config, out)
    assert_same(out, expected)
