"""Makes a finished controller cheaper: on average, or for a strong plan at worst."""
