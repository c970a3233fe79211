"""One file per network, named as in `model=`, and the layers they share."""
