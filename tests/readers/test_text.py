import bz2
import gzip
import lzma
import os
import threading
import tracemalloc

import pytest

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.readers.text import MEGABYTE, read_blocks, read_text
from bogglelab.readers.word_lists import read_word_list
from tests.support import posix_only

FRENCH = "café\nnaïve\ngarçon\n"
RUSSIAN = "слово\nкошка\nсобака\nстена\n"


def read(path, language="en", limit=MEGABYTE):
    return read_text(path, limit=limit, what="word list", alphabet=Alphabet(language))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_western_encodings_and_line_ends_give_one_text(saved, encoding, line_end):
    written = FRENCH.replace("\n", line_end)
    path = saved(written.encode(encoding))
    assert read(path) == FRENCH
    assert "".join(read_blocks(path, what="board file")) == written


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
def test_russian_is_read_in_its_windows_page(saved, encoding):
    for text in RUSSIAN, RUSSIAN.upper():
        assert read(saved(text.encode(encoding)), "ru") == text


@pytest.mark.parametrize(
    ("text", "language", "encoding"),
    [
        (FRENCH, "fr", "mac-roman"),
        (FRENCH, "fr", "cp850"),
        (FRENCH, "en", "mac-roman"),
        (RUSSIAN, "ru", "koi8-r"),
        (RUSSIAN.upper(), "ru", "koi8-r"),
        (RUSSIAN, "ru", "cp866"),
        ("żaba\nłąka\nkot\n", "pl", "cp852"),
    ],
)
def test_another_code_page_is_refused_until_it_is_named(saved, text, language, encoding):
    path, alphabet = saved(text.encode(encoding)), Alphabet(language)
    with pytest.raises(InputError, match=r"rules\.encoding"):
        read_word_list(path, alphabet)
    found = read_word_list(path, alphabet, encoding=encoding).words
    assert found == sorted(alphabet.fold(text).split())


@pytest.mark.parametrize("text", ["cat\ncafé\n", "año\nniño\n", "ÉTÉ\nÇA\n", "été\n"])
def test_a_few_accents_are_never_taken_for_cyrillic(saved, text):
    assert read(saved(text.encode("cp1252"))) == text


def test_a_file_that_is_not_in_the_encoding_that_was_set_is_refused(saved):
    with pytest.raises(InputError, match=r"line 1: not utf-8.*rules\.encoding"):
        read_text(saved(RUSSIAN.encode("cp1251")), limit=99, what="list", encoding="utf-8")


def test_the_first_accent_may_straddle_two_blocks(saved):
    text = "cat\n" * (MEGABYTE // 4 - 1) + FRENCH
    assert text.encode()[MEGABYTE - 1 : MEGABYTE + 1].decode() == "é"
    assert read(saved(text), limit=2 * MEGABYTE) == text


def test_the_first_accent_may_come_late(saved):
    text = "cat\n" * (MEGABYTE // 2) + FRENCH
    assert read(saved(text.encode("cp1252")), limit=3 * MEGABYTE) == text


def test_turkish_has_its_own_code_page(saved):
    assert read(saved("kır\nşeker\n".encode("cp1254")), "tr") == "kır\nşeker\n"


def test_a_curly_apostrophe_does_not_become_a_letter(saved):
    assert read(saved("can’t\n".encode("cp1252"))) == "can’t\n"


def test_files_joined_from_two_encodings_are_refused(saved):
    joined = "fête\n".encode("utf-8-sig") + "café\n".encode("cp1252") + "île\n".encode("utf-8-sig")
    for content in joined, joined[3:]:
        with pytest.raises(InputError, match=r"line \d.*rules\.encoding"):
            read(saved(content))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed_files_are_unpacked_and_damaged_ones_refused(saved, packer):
    packed = packer.compress(FRENCH.encode("utf-16"))
    assert read(saved(packed)) == FRENCH
    with pytest.raises(InputError, match="damaged or cut short"):
        read(saved(packed[:-9]))


@pytest.mark.slow
def test_a_compression_bomb_is_refused_without_being_held_in_memory(saved):
    bomb = saved(gzip.compress(b"a\n" * (8 * MEGABYTE)) * 40)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit for a word list is 512 MB"):
        read(bomb, limit=512 * MEGABYTE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * MEGABYTE


@pytest.mark.parametrize("limit", [MEGABYTE, 2 * MEGABYTE])
def test_the_size_limit_is_exact(saved, limit):
    assert len(read(saved("a" * limit), limit=limit)) == limit
    with pytest.raises(InputError, match="too large"):
        read(saved("a" * (limit + 1)), limit=limit)


@posix_only("named pipes")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe_can_be_read(tmp_path, pack):
    os.mkfifo(pipe := tmp_path / "pipe")
    text = "cat\n" * MEGABYTE
    writer = threading.Thread(target=pipe.write_bytes, args=[pack(text.encode())])
    writer.start()
    assert read(pipe, limit=8 * MEGABYTE) == text
    writer.join()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x03\x04\x14\x00word/document", "spreadsheet"),
        (b"%PDF-1.7\ncat\n", "PDF"),
        (b"{\\rtf1\\ansi cat}", "rich text"),
        (b"\n<!DOCTYPE html>\n<html>\nNot\nFound\n", "web page"),
        (bytes(range(256)), "binary"),
    ],
)
def test_files_that_are_not_text_are_refused_by_kind(saved, content, kind):
    with pytest.raises(InputError, match=kind):
        read(saved(content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"word list .*absent\.txt: No such file"):
        read(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"word list .*: (Is a directory|Permission denied)"):
        read(tmp_path)
