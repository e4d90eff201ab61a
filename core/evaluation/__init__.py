"""The tests that models of different rooms both take: ranks among all entities, and true pairs against false."""
