"""The letters of each language, and the code pages that its files from before Unicode use."""

from typing import NamedTuple

_LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_WESTERN = ("cp1252", "mac-roman", "cp850")
_RUSSIAN = ("cp1251", "koi8-r", "cp866", "mac-cyrillic")
_CENTRAL = ("cp1250", "iso8859-2", "cp852")


class Language(NamedTuple):
    """The letters of a language, and the code pages in which its files may be saved."""

    letters: str
    folded: str  # letters that its words have, but that its word games write plainly
    encodings: tuple[str, ...] = _WESTERN


LANGUAGES = {
    "en": Language(_LATIN, "", _WESTERN + _RUSSIAN),  # the default, so it meets those files too
    "fr": Language(_LATIN, "ÀÂÆÇÈÉÊËÎÏÔŒÙÛÜŸ"),
    "de": Language(_LATIN + "ÄÖÜ", "ÉẞÀ"),
    "es": Language(_LATIN + "Ñ", "ÁÉÍÓÚÜ"),
    "nl": Language(_LATIN, "ÁÄÈÉÊËÍÏĲÓÖÚÜ"),
    "it": Language(_LATIN, "ÀÈÉÌÍÒÓÙÚ"),
    "pt": Language(_LATIN, "ÀÁÂÃÇÉÊÍÓÔÕÚÜ"),
    "ca": Language(_LATIN, "ÀÇÈÉÍÏĿÒÓÚÜ"),
    "sv": Language(_LATIN + "ÅÄÖ", "ÀÉÜ"),
    "fi": Language(_LATIN + "ÅÄÖ", "ŠŽ"),
    "da": Language(_LATIN + "ÆØÅ", "É", ("cp1252", "mac-roman", "cp865")),
    "no": Language(_LATIN + "ÆØÅ", "ÈÉÊÒÓÔ", ("cp1252", "mac-roman", "cp865")),
    "pl": Language(_LATIN + "ĄĆĘŁŃÓŚŹŻ", "", _CENTRAL),
    "cs": Language(_LATIN + "ÁČĎÉĚÍŇÓŘŠŤÚŮÝŽ", "", _CENTRAL),
    "tr": Language("ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZ", "ÂÎÛ", ("cp1254",)),
    "ru": Language("АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ", "Ё", _RUSSIAN),
    "uk": Language("АБВГҐДЕЄЖЗИІЇЙКЛМНОПРСТУФХЦЧШЩЬЮЯ", "", ("cp1251", "koi8-u", "cp1125")),
    "el": Language("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", "ΆΈΉΊΌΎΏΪΫ", ("cp1253", "iso8859-7", "cp737")),
}


def languages_with(letters: str) -> list[str]:
    """The languages whose words have all of these capitals."""
    return [name for name, known in LANGUAGES.items() if not letters.strip("".join(known[:2]))]
