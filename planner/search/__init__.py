"""AND-OR graph search: the strategies, and the alpha-beta core that games share."""
