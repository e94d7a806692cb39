"""The release, which files record."""

__version__ = "0.3.0"
