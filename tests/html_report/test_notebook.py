import pickle
from pathlib import Path
from xml.etree import ElementTree

from bogglelab import run
from tests.analysis.making import QUESTION, rows_of


def test_a_run_shows_as_a_table_and_is_still_a_path(tmp_path):
    config = {
        "boards": {"count": 200, "seed": 1},
        "rules": {"dictionary": "us"},
        "metrics": QUESTION,
        "variants": {"<b>": {}, "&": {"rules.min_length": 4}},
    }
    folder = run(config, out=tmp_path, workers=1, progress=False)
    assert isinstance(folder, Path)
    assert (folder, repr(folder)) == (tmp_path, repr(tmp_path))
    assert pickle.loads(pickle.dumps([folder, run])) == [tmp_path, run]
    assert (folder / "boards")._repr_html_() is None
    html = folder._repr_html_().replace("<br>", " ")
    header, *rows = ElementTree.fromstring(f"<div>{html}</div>").iter("tr")
    assert [cell.text for cell in header][2:] == ["dud", "long", "score", "word count"]
    assert [row[0].text for row in rows] == ["<b>", "&"]
    duds = rows_of(folder).head(200).eval(QUESTION["dud"]).mean()
    assert rows[0][2].findtext("b") == f"{duds:.1%}"
