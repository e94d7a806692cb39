"""Why there is no plan, and checks of a user's problem or game."""
