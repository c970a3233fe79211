"""New posts made from old ones, for teachers to label.

They needn't keep their feeling, or even make sense: each shows a student one more case of how
its teachers weigh words against each other.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from tse.arrays import Floats
from tse.text.emoji import FEELING_EMOJI
from tse.training.data.long_posts import SIGN_OFFS, among_neutral

Chunks = list[str]  # a post split at single spaces, which keeps its runs of spaces

_DRAWS = 600_000
_LONGEST_POST = 60  # in chunks, to start from
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_LINKS = [".", ". ", ",", " but", ", but", ". But", " and", ". Also", " -", "!", "...", ", though"]
_EMOTICONS = [":)", ":(", ":D", ";)", ":/", "<3", ":-)", ":-("]
_NEGATED = {
    **{verb: f"{verb} not" for verb in ("am", "i'm", "it's", "that's", "you're", "they're")},
    **{verb: f"{verb}n't" for verb in ("is", "was", "are", "were", "do", "does", "did")},
    **{verb: f"{verb}n't" for verb in ("has", "have", "had", "would", "could", "should")},
    "can": "can't",
    "will": "won't",
    "always": "never",
    "so": "not",
    "very": "not very",
    "with": "without",
    "some": "no",
    "more": "less",
    "everything": "nothing",
}
_FLIPPED = _NEGATED | {negated: plain for plain, negated in _NEGATED.items()} | {"no": "a"}


def augmented(
    texts: Sequence[str], weights: Floats, neutral: Sequence[str], count: int
) -> list[str]:
    """About `count` posts, from texts drawn in proportion to `weights`, and `neutral` filler."""
    maker = _Maker(texts, weights, neutral or texts)
    shares: dict[Callable[[Chunks], Chunks], float] = {
        maker.crossed: 32,
        maker.reworded: 22,
        maker.cropped: 12,
        maker.continued: 12,
        maker.negated: 9,
        maker.with_emoji: 6,
        maker.with_hashtag: 3,
        maker.misspelled: 3,
        maker.buried: 2,
    }
    changes = maker.random.choices(list(shares), list(shares.values()), k=count)
    made = dict.fromkeys(" ".join(change(maker.draw())) for change in changes)
    known = set(texts)
    return [text for text in made if text not in known]


class _Maker:
    def __init__(self, texts: Sequence[str], weights: Floats, neutral: Sequence[str]) -> None:
        self.random, self.neutral = random.Random(0), neutral
        posts = [text.split(" ")[:_LONGEST_POST] for text in texts]
        self.posts = self.random.choices(posts, weights.tolist(), k=min(_DRAWS, 2 * len(posts)))
        self.places: dict[str, list[tuple[Chunks, int]]] = defaultdict(list)
        for post in self.posts:
            for place in self.random.sample(range(len(post)), min(len(post), 4)):
                self.places[post[place].lower()].append((post, place))

    def draw(self) -> Chunks:
        return self.random.choice(self.posts)

    def crossed(self, post: Chunks) -> Chunks:
        """Its start, and the end of another post from a word that they share."""
        place = self.random.randrange(len(post))
        return post[: place + 1] + self._after(post[place])

    def reworded(self, post: Chunks) -> Chunks:
        """With a few words replaced by ones that follow the same word in other posts."""
        post = post.copy()
        for _ in range(1 + len(post) // 8):
            place = self.random.randrange(len(post))
            post[place + 1 : place + 2] = self._after(post[place])[:1]
        return post

    def cropped(self, post: Chunks) -> Chunks:
        """One of its sentences, or any stretch of it."""
        if len(sentences := _SENTENCE_END.split(" ".join(post))) > 1:
            return [self.random.choice(sentences)]
        first = self.random.randrange(len(post))
        return post[first : first + self.random.randint(1, 9)]

    def continued(self, post: Chunks) -> Chunks:
        """Followed by a sentence of another post, or by a polite ending."""
        ending = self.random.choice(SIGN_OFFS)
        if self.random.random() < 0.85:
            ending = self.random.choice(_SENTENCE_END.split(" ".join(self.draw())))
        return [" ".join(post).rstrip(" .") + self.random.choice(_LINKS).rstrip(), ending]

    def negated(self, post: Chunks) -> Chunks:
        """With one negation added or taken away."""
        places = [place for place, chunk in enumerate(post) if chunk.lower() in _FLIPPED]
        if not places:
            return self.crossed(post)
        place = self.random.choice(places)
        return [*post[:place], _FLIPPED[post[place].lower()], *post[place + 1 :]]

    def with_emoji(self, post: Chunks) -> Chunks:
        symbol = self.random.choice(FEELING_EMOJI if self.random.random() < 0.8 else _EMOTICONS)
        post = self.cropped(post) if self.random.random() < 0.5 else post
        return [*post, symbol * self.random.choice([1, 1, 1, 2, 3])]

    def with_hashtag(self, post: Chunks) -> Chunks:
        """Followed by a few words of another post, run together."""
        other = [chunk for chunk in self.draw() if chunk.isalpha()]
        first = self.random.randrange(len(other) or 1)
        words = other[first : first + self.random.randint(1, 3)]
        case = self.random.choice([str.lower, str.lower, str.capitalize])
        return [*self.cropped(post), "#" + "".join(map(case, words))]

    def misspelled(self, post: Chunks) -> Chunks:
        """With a letter of one word dropped, doubled or stretched, and perhaps in another case."""
        word = post[place := self.random.randrange(len(post))]
        at = self.random.randrange(len(word) or 1)
        word = word[:at] + word[at : at + 1] * self.random.choice([0, 2, 4]) + word[at + 1 :]
        text = " ".join([*post[:place], word, *post[place + 1 :]])
        return [self.random.choice([text, text, text.lower(), text.upper()])]

    def buried(self, post: Chunks) -> Chunks:
        """Among neutral sentences, as in a long post. Sometimes there are only those."""
        text = " ".join(post) if self.random.random() < 0.7 else self.random.choice(self.neutral)
        return [among_neutral(text, self.neutral, self.random)[0]]

    def _after(self, chunk: str) -> Chunks:
        """The rest of some post that has this chunk."""
        post, place = self.random.choice(self.places.get(chunk.lower()) or [([], 0)])
        return post[place + 1 :]
