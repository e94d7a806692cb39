"""From a `LiftedTask` to a `GroundTask`."""
