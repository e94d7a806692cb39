"""The criteria that average outcomes by their odds: expected cost, and the chance of a goal."""
