"""Quick random boards and their metrics, which odds, rarity, faces and design share."""
