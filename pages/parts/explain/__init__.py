"""The parts of the Explain screen."""
