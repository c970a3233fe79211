"""The competition's quirks: its download, its shifted labels and its submissions."""
