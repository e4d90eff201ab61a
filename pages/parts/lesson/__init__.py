"""The steps of the guided lesson."""
