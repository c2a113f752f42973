"""The dice of real editions.

These are players' transcriptions, compared across the GitHub projects rgamble/WGS and
pillowfication/pf-boggle. Sources disagree on one die of `big`.
"""

import re
from dataclasses import dataclass

from bogglelab.game.sources import Die


@dataclass(frozen=True)
class Edition:
    title: str
    min_length: int
    scoring: str
    faces: str

    @property
    def dice(self) -> tuple[Die, ...]:
        """As printed: `Alphabet.tile` has still to decide what a lone Q is."""
        return tuple(tuple(re.findall("[A-Z#][a-z]*", die)) for die in self.faces.split())


EDITIONS = {
    "new": Edition(
        title="Boggle, 1987 on",
        min_length=3,
        scoring="standard",
        faces="AAEEGN ABBJOO ACHOPS AFFKPS AOOTTW CIMOTU DEILRX DELRVY DISTTY EEGHNW EEINSU "
        "EHRTVW EIOSST ELRTTY HIMNQuU HLNNRZ",
    ),
    "classic": Edition(
        title="Boggle, before 1987",
        min_length=3,
        scoring="standard",
        faces="AACIOT ABILTY ABJMOQu ACDEMP ACELRS ADENVZ AHMORS BIFORX DENOSW DKNOTU "
        "EEFHIY EGKLUY EGINTV EHINPS ELPSTU GILRUW",
    ),
    "big": Edition(
        title="Big Boggle, 1979",
        min_length=4,
        scoring="standard",
        faces="AAAFRS AAEEEE AAFIRS ADENNN AEEEEM AEEGMU AEGMNN AFIRSY BJKQuXZ CCENST "
        "CEIILT CEILPT CEIPST DDHNOT DHHLOR DHLNOR DHLNOR EIIITT EMOTTT ENSSSU FIPRSY "
        "GORRVW IPRRRY NOOTUW OOOTTU",
    ),
    "master": Edition(
        title="Boggle Master and Deluxe",
        min_length=4,
        scoring="standard",
        faces="AAAFRS AAEEEE AAFIRS ADENNN AEEEEM AEEGMU AEGMNN AFIRSY BJKQuXZ CCNSTW "
        "CEIILT CEILPT CEIPST DDLNOR DHHLOR DHHNOT DHLNOR EIIITT EMOTTT ENSSSU FIPRSY "
        "GORRVW HIPRRY NOOTUW OOOTTU",
    ),
    "super-big": Edition(
        title="Super Big Boggle",
        min_length=4,
        scoring="super-big",
        faces="AAAFRS AAEEEE AAEEOO AAFIRS ABDEIO ADENNN AEEEEM AEEGMU AEGMNN AEILMN AEINOU "
        "AFIRSY AnErHeInQuTh BBJKXZ CCENST CDDLNN CEIITT CEIPST CFGNUY DDHNOT DHHLOR "
        "DHHNOW DHLNOR EHILRS EIILST EILPST EIO### EMOTTT ENSSSU GORRVW HIRSTV HOPRST "
        "IPRSYY JKQuWXZ NOOTUW OOOTTU",
    ),
    "french": Edition(
        title="French Boggle",
        min_length=3,
        scoring="standard",
        faces="AAEIOT ABILRT ABJMOQ ACDEMP ACELRS ADENVZ AFIORX AIMORS DENOST EEFHIS EGINTV "
        "EGLNUY EHINRS EILRUW EKNOTU ELPSTU",
    ),
}
