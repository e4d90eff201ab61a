"""A room for each kind of question."""
