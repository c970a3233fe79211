"""The HTTP service behind `tse serve`."""
