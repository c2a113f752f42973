"""Reads a file of boards as the commands do, but with no config."""

from bogglelab.readers.board_files import in_file
from bogglelab.readers.board_items import in_order
from bogglelab.readers.board_parser import BoardParser


def read_boards(path, alphabet, *, encoding=None, **options):
    parser = BoardParser(alphabet, **options)
    return in_order(in_file(path, parser, encoding), parser)
