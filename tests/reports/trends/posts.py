"""Rows for the files that these tests report on."""

LOST, LOVELY = ("they lost my bag again", "lost my bag"), ("a lovely crew", "lovely")
COLUMNS = ["text", "span", "label", "brand", "when"]
BOTH = ("--time", "when", "--by", "brand")


def tweets(brand, when, angry, glad):
    return [(*LOST, "negative", brand, when)] * angry + [(*LOVELY, "positive", brand, when)] * glad


def counts(subsets):
    return [(each["name"], each["posts"], each["negative"]) for each in subsets]
