"""Players by name, and matches between them."""
