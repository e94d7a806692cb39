"""A plan as a decision tree over the parts of its states, and the forms that it takes."""
