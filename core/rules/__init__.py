"""Rules, their counts and their confidence."""
