"""Hydra's configuration, installed as `tse.conf`."""
