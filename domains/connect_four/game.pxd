# Monte Carlo search calls these rules at every step, so they are compiled as they stand.
