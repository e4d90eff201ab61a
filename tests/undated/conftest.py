from tests.pages.runs import trained

__all__ = ["trained"]
