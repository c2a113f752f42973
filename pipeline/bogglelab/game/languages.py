"""The letters of each language, and the code pages that its files from before Unicode use."""

from typing import NamedTuple

_LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_CENTRAL = ("cp1250", "iso8859-2")


class Language(NamedTuple):
    """The letters of a language, and the code pages in which its files may be saved."""

    letters: str
    folded: str  # letters that its words have, but that its word games write plainly
    encodings: tuple[str, ...] = ("cp1252",)


LANGUAGES = {
    "en": Language(_LATIN, ""),
    "fr": Language(_LATIN, "ÀÂÆÇÈÉÊËÎÏÔŒÙÛÜŸ"),
    "de": Language(_LATIN + "ÄÖÜ", "ÉẞÀ"),
    "es": Language(_LATIN + "Ñ", "ÁÉÍÓÚÜ"),
    "nl": Language(_LATIN, "ÁÄÈÉÊËÍÏĲÓÖÚÜ"),
    "it": Language(_LATIN, "ÀÈÉÌÍÒÓÙÚ"),
    "pt": Language(_LATIN, "ÀÁÂÃÇÉÊÍÓÔÕÚÜ"),
    "ca": Language(_LATIN, "ÀÇÈÉÍÏĿÒÓÚÜ"),
    "sv": Language(_LATIN + "ÅÄÖ", "ÀÉÜ"),
    "fi": Language(_LATIN + "ÅÄÖ", "ŠŽ"),
    "da": Language(_LATIN + "ÆØÅ", "É"),
    "no": Language(_LATIN + "ÆØÅ", "ÈÉÊÒÓÔ"),
    "pl": Language(_LATIN + "ĄĆĘŁŃÓŚŹŻ", "", _CENTRAL),
    "cs": Language(_LATIN + "ÁČĎÉĚÍŇÓŘŠŤÚŮÝŽ", "", _CENTRAL),
    "tr": Language("ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZ", "ÂÎÛ", ("cp1254",)),
    "ru": Language("АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ", "Ё", ("cp1251",)),
    "uk": Language("АБВГҐДЕЄЖЗИІЇЙКЛМНОПРСТУФХЦЧШЩЬЮЯ", "", ("cp1251",)),
    "el": Language("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", "ΆΈΉΊΌΎΏΪΫ", ("cp1253",)),
    "he": Language("אבגדהוזחטיכלמנסעפצקרשת", "ךםןףץ", ("cp1255",)),
}

HEBREW_FINAL_FORMS = dict(zip("ךםןףץ", "כמנפצ", strict=True))


def languages_with(letters: str) -> list[str]:
    """List the languages whose words have all of these capitals."""
    return [
        name for name, known in LANGUAGES.items() if not letters.strip(known.letters + known.folded)
    ]
