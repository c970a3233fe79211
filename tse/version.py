"""The release, for both packages."""

__version__ = "0.2.0"
