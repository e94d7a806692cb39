"""What a search did, step by step: the events, and the views of them. It knows no search."""
