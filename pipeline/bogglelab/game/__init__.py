"""The game as frozen values: tiles, boards, dice, word lists and rules."""
