"""Connect Four of any size, on bitboards."""
