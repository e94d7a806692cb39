"""From text to a checked `LiftedTask`."""
