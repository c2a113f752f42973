import gzip
import json
import logging
import random
import re
import textwrap
from pathlib import Path

import pandas as pd
import pytest

from bogglelab.config.run_config import load_run_config
from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet, UnsetAlphabet
from bogglelab.readers import word_lists
from bogglelab.readers.word_lists import read_word_list
from tests import reference
from tests.support import CASES, config_of, missing, reference_data
from tools import build_word_lists

ENGLISH = Alphabet()
FIVE = ["ACT", "CAFE", "CAT", "CATS", "WORD"]
WORDS = ["cat", "cats", "act", "word", "cafe"]


def read(path, alphabet=ENGLISH, **options):
    return read_word_list(path, alphabet, is_dictionary=True, **options).words


def each(template, head="", tail=""):
    lines = (template.format(w=w, W=w.upper(), n=n) for n, w in enumerate(WORDS, 1))
    return head + "\n".join(lines) + "\n" + tail


@pytest.mark.parametrize("path", sorted((CASES / "dictionaries").iterdir()), ids=lambda p: p.name)
def test_every_case_gives_the_five_words_and_never_the_trap(path):
    row = reference.row("FEWO/CADR/TSXX", read(path))
    assert (row["words"], row["score"]) == (FIVE, 5)


FORMS = {
    "excel with a title": each("{w},{n}", "Face report,\n,\nword,count\n", ",\n,\n"),
    "title with no gap": each("{w},{n}", "Face\nface,count\n"),
    "two header rows": each("{w},{n}", "Face,Values\nword,count\n"),
    "units row": each("{w},{n}", "word,count\n,-\n"),
    "total row": each("{w},{n}", "word,count\n", "Total,15\n"),
    "excel's separator line": each("{w};{n}", "sep=;\nface;count\n"),
    "id column": each("{n},{w}", "id,face\n"),
    "lettered ids": each("w{n}\t{w}\t0.{n}"),
    "pandas index": each("{n},{w}", ",0\n"),
    "words in a named column": each("face{n},noun,{w}", "id,pos,Word\n"),
    "tags before the words": each("face,{w},{n}"),
    "tags after the words": each("{w}\tface"),
    "tags after spaces": each("{w} face"),
    "translations under a header": each("{w},face{w}", "word,translation\n"),
    "missing first count": each("{w},{n}", "cat,n/a\n"),
    "first count in words": each("{w},{n}", "word,count\n").replace(",1", ",about 1"),
    "counts after spaces": each("{w} {n}", "face count\n", "face cream 12\n"),
    "uniq -c": each("     {n} {w}"),
    "counts with tags": each("{n}00 {w} face {n}"),
    "numbered": each("{n}. {w}"),
    "bullets": each("- {w}"),
    "markdown table": each("| {w} | {n} |", "| face | count |\n|---|---|\n"),
    "code fence": each("{w}", "```face\n", "```\n"),
    "scrabble title and tabs": each(
        "{W}\ta face, {n} [n]", "Face Words (2019). With definitions.\n\n"
    ),
    "definitions in capitals": each("{W} FACE, to face [v]"),
    "a few definitions": "CAT a face\nCATS\nACT\nWORD\nCAFE\n",
    "colon definitions": each("{w}: a face, or the like", tail="face cream: a lotion\n"),
    "dash definitions": each("{w} - a face"),
    "bracket definitions": each("{w} (n.) a face"),
    "definitions under a header": each('{w},"a face, or so"', "Face,Definition\n"),
    "a cell of several lines": each('{w},"a\nface\nof {n}"'),
    "an unclosed quote": each("{w}\ta face").replace("\t", '\t"', 1),
    "WORD as the first headword": each("{W}\ta face", "WORD\ta unit\n").replace(
        "\nWORD\ta face", ""
    ),
    "remarks": each("{w}", "// face\n", "cat # face\n"),
    "quotes and commas": each('"{w}",'),
    "single quotes": "'cat', 'cats', 'act', 'word', 'cafe'",
    "trailing separators": each("{w},,"),
    "wrapped commas": "cat, cats, act,\nword, cafe\n",
    "a phrase among commas": "face cream, cat, cats, act, word, cafe",
    "an empty first column": each(",{w}"),
    "a title row over definitions": each("{W}\ta face", "Face\t\n"),
    "one definition": each("{w}").replace("act", "act\tto face"),
    "thousands after spaces": each("{w} {n},234"),
    "thousands before spaces": each("{n},234 {w}"),
    "a short last line": "cat cats act word\ncafe\n",
    "dashes on one line": "cat - cats - face-lift - act - word - cafe",
    "tabs on one line": "\t".join(WORDS),
    "a heading in another case": each("{w}", "Words\n"),
    "a title of one word": each("{w}", "FACE\n\n"),
    "a title over several a line": "Face Words\n\ncat cats act\nword cafe\n",
    "a title over one line": "Face list\n\n" + ", ".join(WORDS),
    "a count first": each("{w}", "5\n"),
    "no-break spaces": each("\xa0{w}\xa0"),
    "json under a key": json.dumps({"face": "Some face", "words": WORDS}),
    "json under any key": json.dumps({"description": "Face", "face": WORDS}),
    "json by length": json.dumps({"3": ["cat", "act"], "4": ["cats", "word", "cafe"]}),
    "json records": json.dumps([{"face": 1, "word": word} for word in WORDS]),
    "json pairs": json.dumps([[word, 1] for word in WORDS]),
    "json definitions": json.dumps(dict.fromkeys(WORDS, "a face")),
    "json tags": json.dumps(dict.fromkeys(WORDS, "face")),
    "json lists of definitions": json.dumps({word: ["a face"] for word in WORDS}),
    "json from pandas": json.dumps({"word": dict(enumerate(WORDS))}),
    "json lines": each('{{"word": "{w}", "face": {n}}}'),
    "json with nulls": json.dumps([*WORDS, None, True, float("nan"), 3]),
    "json as people leave it": '// face\n["cat", "cats", "act",\n "word", "cafe",]',
}


@pytest.mark.parametrize("form", FORMS)
def test_real_forms_give_exactly_their_words(saved, form):
    assert read(saved(FORMS[form])) == FIVE


@pytest.mark.parametrize(
    "template",
    ["{w}", "{w},{n}", "{n}\t{w}", "{W} a thing, number {n} [n]", "{w} {n}", "{w}\tnoun\t{n}"],
)
def test_long_lists_are_judged_as_short_ones_are(saved, template):
    words = read("us")[::10]
    lines = [template.format(w=w.lower(), W=w, n=n) for n, w in enumerate(words)]
    assert read(saved("\n".join(lines))) == words


@pytest.mark.parametrize(("between", "width"), [(" ", 8), (", ", 5), (",", 10**6), (" ", 10**6)])
def test_long_lists_may_have_many_words_a_line(saved, between, width):
    words = read("us")[::10]
    lines = [between.join(words[n : n + width]) for n in range(0, len(words), width)]
    assert read(saved("\n".join(lines).lower())) == words


def test_word_is_a_heading_in_a_csv_file_and_an_entry_elsewhere(saved):
    assert read(saved("word\ncat\n", "list.csv")) == ["CAT"]
    assert read(saved("word\ncat\n", "list.txt")) == ["CAT", "WORD"]


def test_a_second_column_of_words_is_refused_with_advice_that_works(saved):
    path = saved("id,code,country\n1,FR,France\n2,DE,Germany\n3,ES,Spain\n")
    with pytest.raises(InputError, match=r'like "ES", or like "Spain".*dictionary_column'):
        read(path)
    for column in "country", 3:
        assert read(path, column=column) == ["FRANCE", "GERMANY", "SPAIN"]


def test_a_licence_above_a_long_list_adds_no_word(saved):
    words = read("us")[::100]
    text = "Made from a face, by\nsome face or other.\n\nSee it.\n---\n" + "\n".join(words).lower()
    assert read(saved(text)) == words


def test_pronunciations_are_not_taken_for_words(saved):
    text = "ABACUS  AE1 B AH0 K AH0 S\nABBOT  AE1 B AH0 T\nABOUT  AH0 B AW1 T\nCAT  K AE1 T\n"
    assert read(saved(text), form="first-column") == ["ABACUS", "ABBOT", "ABOUT", "CAT"]
    with pytest.raises(InputError, match="dictionary_format"):
        read(saved(text))


def test_total_is_an_entry_when_it_is_no_sum(saved):
    assert read(saved("the,90\ncat,20\nact,9\ntotal,3\n")) == ["ACT", "CAT", "THE", "TOTAL"]


def test_a_themed_list_keeps_its_names_and_skips_its_phrases(saved, caplog):
    caplog.set_level(logging.INFO)
    path = saved("Boston\nNew York\nZürich\nLos Angeles\nSan Diego\nOslo\nO'Fallon\n")
    for proper_nouns in None, False:
        assert read(path, UnsetAlphabet(), proper_nouns=proper_nouns) == [
            "BOSTON",
            "OSLO",
            "ZURICH",
        ]
    assert '4 entries skipped, such as "New York"' in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "cat,chat\ndog,chien\nelk,élan\n",
        "John Smith\nJane Doe\nBob Ray\n",
        "cat a small pet\nact a deed\nword a unit of speech\n",
        '{"pets": ["cat", "dog"], "deer": ["elk"]}',
    ],
)
def test_where_two_readings_fit_the_setting_is_named_and_settles_it(saved, text):
    with pytest.raises(InputError, match="dictionary_format"):
        read(saved(text))
    first, every = (read(saved(text), form=form) for form in ("first-column", "words"))
    assert len(first) == max(2, text.count("\n"))
    assert len(every) > len(first)


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("face,count\ncat,1\nact,2\n", "words", ["ACT", "CAT", "COUNT", "FACE"]),
        ("face,count\ncat,1\nact,2\n", "first-column", ["ACT", "CAT", "FACE"]),
        ("english,french\ncat,chat\nact,acte\n", "table", ["ACT", "CAT"]),
        ("face\ncat\nact\n", "table", ["ACT", "CAT"]),
        ("cat\nact\nelk\nface cream\n", "words", ["ACT", "CAT", "CREAM", "ELK", "FACE"]),
        ("cat\nact\nelk\nface cream\n", "first-column", ["ACT", "CAT", "ELK", "FACE"]),
        ("cat\nact\nelk\nface,cream\n", "first-column", ["ACT", "CAT", "ELK", "FACE"]),
    ],
)
def test_dictionary_format_overrides_the_guess(saved, text, form, expected):
    assert read(saved(text), form=form) == expected


def test_entries_with_other_signs_are_skipped_and_counted_never_stripped(saved, caplog):
    caplog.set_level(logging.INFO)
    entries = ["can", "can't", "canʼt", "x-ray", "mp3", "etc.", "a" * 256, "b" * 255]
    assert read(saved("\n".join(entries))) == ["B" * 255, "CAN"]
    assert "2 words, read as one entry a line; 6 entries skipped" in caplog.text


def test_names_are_dropped_from_a_list_that_is_mainly_in_lower_case_except_in_german(saved):
    path = saved("cat\nParis\nbill\nBill\nNASA\nelk\nact\n")
    every = ["ACT", "BILL", "CAT", "ELK", "NASA", "PARIS"]
    assert config_of(dictionary=path).rules.words.words == every[:4]
    assert config_of(dictionary=path, proper_nouns=True).rules.words.words == every
    assert config_of(dictionary=path, language="de").rules.words.words == every
    assert read(saved("CAT\nACT\nelk\n"), proper_nouns=False) == ["ACT", "CAT", "ELK"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "# cat\n",
        "1\n2\n",
        "word,count\n",
        "word,count\n,1\n,2\n",
        "[]",
        "count\n1\n2\n3\n",
    ],
)
def test_a_list_with_no_usable_word_is_an_error(saved, text):
    with pytest.raises(InputError, match="no usable word"):
        read(saved(text))


@pytest.mark.parametrize("name", ["en_US.dic", "words.txt"])
def test_hunspell_stems_are_refused(saved, name):
    with pytest.raises(InputError, match=r'Hunspell.*"cat/SM"'):
        read(saved("4\ncat/SM\nact/ASDG\nthe\nof\n", name))
    assert read(saved("2\ncat\nact\n", name)) == ["ACT", "CAT"]


def test_broken_json_is_refused_at_its_line(saved):
    with pytest.raises(InputError, match="line 2: this is not valid JSON"):
        read(saved('["cat",\n"act" "elk"]'))


@pytest.mark.slow
def test_more_than_ten_million_entries_are_refused(saved):
    with pytest.raises(InputError, match="limit is 10,000,000 entries"):
        read(saved(gzip.compress(b"cat\n" * 1_000_000) * 11))


@pytest.mark.parametrize("between", ["\n", " "])
def test_the_entry_limit_is_exact(saved, monkeypatch, between):
    monkeypatch.setattr(word_lists, "MAX_ENTRIES", 5)
    assert read(saved(between.join(WORDS))) == FIVE
    with pytest.raises(InputError, match="limit is 5 entries"):
        read(saved(between.join([*WORDS, "elk"])))


def test_more_than_512_megabytes_are_refused(saved):
    with (path := saved("cat\n")).open("ab") as file:
        file.truncate((512 << 20) + 1)
    with pytest.raises(InputError, match="512 MB"):
        read(path)


@pytest.mark.parametrize(("name", "count"), [("yawl", 264_061), ("US", 63_502), ("uk", 63_118)])
@pytest.mark.slow
def test_bundled_lists_are_what_the_general_reader_makes_of_them(name, count):
    file = Path(word_lists.__file__).parents[1] / "data" / "wordlists" / f"{name.lower()}.txt.gz"
    assert len(read(name)) == count
    assert read(name) == read(file)


def test_a_bundled_list_follows_turkish_case_rules():
    words = read("us", Alphabet("tr"))
    assert "İT" in words
    assert words == sorted(words)


def test_enable2k_has_its_published_size():
    assert len(read(reference_data("enable2k.txt.gz"))) == 173_528


def debian_list(name, package):
    path = Path("/usr/share/dict") / name
    return path if path.exists() else missing(package)


@pytest.mark.slow
def test_debians_american_list_without_its_names_has_the_bundled_one_and_abbreviations():
    path = debian_list("american-english", "wamerican")
    common = set(config_of(dictionary=path).rules.dictionary.words)
    assert "BOSTON" in set(read(path)) - common
    assert len(set(read("us")) - common) < 100  # Debian's releases differ a little
    assert {"RTE", "ETC", "HWY", "VII"} <= common


@pytest.mark.parametrize("name", ["us", "uk"])
def test_the_bundled_lists_hold_no_abbreviations_or_roman_numerals(name):
    words = set(read(name))
    assert words.isdisjoint({"RTE", "ETC", "HWY", "VII", "EST", "INT", "TEL", "XIV", "LBS"})
    assert {"MIX", "CIVIL", "UPLOADED", "CAFE"} <= words


@pytest.mark.slow
@pytest.mark.parametrize("name", ["us", "uk"])
def test_the_script_builds_the_bundled_lists(name):
    assert build_word_lists.build(name, debian_list("scowl", "scowl")).words == read(name)


@pytest.mark.parametrize("count", ["", "n/a"])
def test_top_refuses_to_rank_a_word_that_has_no_count(saved, count):
    with pytest.raises(InputError, match='"elk" has no count'):
        read(saved(f"word,count\nact,30\nelk,{count}\ncat,200\nthe,9000\n"), top=2)


def test_top_refuses_an_alphabetical_list_with_no_counts(saved):
    words = read("us")[::1000]
    for source in "us", saved("\n".join(words)):
        with pytest.raises(InputError, match="alphabetical order"):
            read(source, top=10)
    counted = saved("".join(f"{word},{len(word) * 100 + n}\n" for n, word in enumerate(words)))
    assert read(counted, top=1) == [max(reversed(words), key=len)]


def test_an_acronym_does_not_hide_a_short_lists_proper_nouns(saved):
    assert read(saved("Paris\ncat\nNASA\n"), proper_nouns=False) == ["CAT"]


def test_the_note_counts_one_in_the_singular(saved, caplog):
    caplog.set_level(logging.INFO)
    read(saved("cat\nb2b\n"))
    assert "1 word, read as one entry a line; 1 entry skipped" in caplog.text


HEADINGS = "word words name term entry count total sum rank id type note score index tag"
OTHERS = "a i able acid aged also area army away baby ball near need once wall warm extraordinary"


def wrapped(words, rng):
    between = rng.choice([" ", "  ", ",", ", ", ";", "\t", " | "])
    if rng.random() < 0.3:
        lines = textwrap.wrap(
            between.join(words),
            rng.randint(14, 40),
            break_long_words=False,
            expand_tabs=False,
            replace_whitespace=False,
        )
    else:
        widths = rng.choice([[1], [2], [3], [4], [5], [9], [1, 2, 3, 4], [2, 5], [1, 1, 6]])
        lines, rest = [], list(words)
        while rest:
            lines.append(between.join(rest[: (width := rng.choice(widths))]))
            del rest[:width]
    return "".join(line + rng.choice(["\n"] * 5 + ["\n\n"]) for line in lines)


def wrapped_lists(case):
    """Yield texts and their words."""
    rng = random.Random(case.__name__)
    for _ in range(250):
        words = rng.sample(f"{HEADINGS} {OTHERS}".split(), rng.randint(1, 30))
        yield wrapped(list(map(case, words)), rng), sorted(map(str.upper, words))


def has_phrases(text):
    """Say whether a text is like "cat, ice cream, dog": lone words, and as many short phrases."""
    lines = [line for line in text.splitlines() if line]
    phrases = [line for line in lines if re.fullmatch(r"\w+( \w+){1,2}", line)]
    return 0 < len(phrases) <= sum(map(str.isalpha, lines))


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_plain_words_however_wrapped_load_whole_or_are_refused(saved, case):
    loaded, refusals = 0, []
    for text, words in wrapped_lists(case):
        if has_phrases(text):
            words = sorted(line.upper() for line in text.splitlines() if line.isalpha())
        try:
            found = read(saved(text))
        except InputError as error:
            refusals.append(str(error))
        else:
            assert found == words, text
            loaded += 1
    assert all("dictionary_format" in refusal for refusal in refusals)
    assert loaded > len(refusals)


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_plain_words_however_wrapped_load_whole_once_their_form_is_named(saved, case):
    for text, words in wrapped_lists(case):
        assert read(saved(text), form="words") == words, text


def test_a_named_column_ends_all_guessing(saved):
    table = "Report\nenglish,french\ncat,chat\nact,acte\n"
    records = json.dumps([{"word": "cat", "french": "chat"}, {"word": "act", "french": "acte"}])
    for text in table, records, json.dumps({"word": ["cat"], "french": ["chat", "acte"]}):
        assert read(saved(text), column="french") == ["ACTE", "CHAT"]
        with pytest.raises(InputError, match=r'no column "german".*"french"'):
            read(saved(text), column="german")
    assert read(saved("french\nchat\nacte\n"), column="french") == ["ACTE", "CHAT"]
    assert read(saved("cat chat\nact acte\n"), column=2) == ["ACTE", "CHAT"]


@pytest.mark.parametrize(
    "text",
    [
        "the\nit's\ncat\nact\nelk\n",
        "1. the\n2. it's\n3. cat\n4. act\n5. elk\n",
        "act,30\ncat,200\nelk,4\nit's,1000\nthe,9000\n",
        "30 act\n200 cat\n4 elk\n1,000 it's\n9,000 the\n",
        "id;word;freq\n1;act;0,3\n2;cat;2\n3;elk;4e-2\n4;it's;10,5\n5;the;90\n",
        "word;count\nact;30\ncat;200\nelk;4\nit's;1.000\nthe;9.000\n",
        "word,length,rank\nact,3,4\ncat,3,3\nelk,3,50\nit's,4,2\nthe,3,1\n",
        json.dumps({"act": 30, "cat": 200, "elk": 4, "it's": 1e3, "the": 9e3}),
        json.dumps([["act", -7.5], ["cat", -6], ["elk", -9], ["it's", -3], ["the", -1e-7]]),
    ],
)
def test_top_keeps_the_most_frequent_entries_before_any_is_skipped(saved, text):
    assert read(saved(text), top=3) == ["CAT", "THE"]


@pytest.mark.parametrize("wrap", [set, frozenset, pd.Series])
def test_words_in_memory_are_a_word_list(wrap):
    config = {
        "boards": {"count": 1},
        "rules": {"dictionary": wrap(["cat", "café", None, "elk"]), "exclude": wrap(["ELK"])},
        "tags": {"common": {"words": pd.Series(["the", "cat", "act"]), "top": 2}},
    }
    rules = load_run_config(config).variants[0].rules
    assert (rules.dictionary.words, rules.tags[0].words.words) == (["CAFE", "CAT"], ["CAT", "THE"])
