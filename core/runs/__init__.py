"""Run folders, the worker that fills them, and questions put to them."""
