"""Finding weak plans among beliefs: `explicit` for frozensets, and `symbolic` for BDDs."""
