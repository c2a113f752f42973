"""Word lists, boards and dice, read from text and files as people keep them."""
