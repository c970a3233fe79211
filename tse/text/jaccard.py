"""The competition's metric."""


def jaccard(first: str, second: str) -> float:
    """Intersection over union of the lower-cased, whitespace-split words; 0.5 if both are empty."""
    these, those = set(first.lower().split()), set(second.lower().split())
    if not these and not those:
        return 0.5
    return len(these & those) / len(these | those)
