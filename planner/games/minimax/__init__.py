"""Games on the alpha-beta core: the tree, its table and its move order."""
