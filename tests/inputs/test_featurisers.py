import numpy as np
import pytest
from tokenizers import Tokenizer

from tse.inputs.base import batches_by_length
from tse.inputs.subwords import SubwordFeaturiser
from tse.inputs.tokens import TokenFeaturiser
from tse.inputs.words import WordFeaturiser
from tse.text.emoji import meaning
from tse.text.lexicon import Lexicon
from tse.text.posts import Posts

FIRST = np.array([0])


def test_words_find_their_vectors_through_stretching_contractions_and_emoji():
    vocabulary = ["so", "cool", "col", "do", "n't", *meaning("👎").split()]
    batch = WordFeaturiser(vocabulary)(Posts.cut(["Sooo cooooool don’t 👎 zxqv"])).batch(FIRST)
    words = batch["words"][0]
    read = [[vocabulary[each - 1] for each in word if each] for word in batch["pieces"][words]]
    assert read == [["so"], ["cool"], ["do", "n't"], meaning("👎").split(), []]
    assert batch["ngrams"][words].any(1).all()


def test_a_stretched_word_has_the_ngrams_of_the_plain_one():
    plain, stretched = WordFeaturiser([])(Posts.cut(["cool COOOOOOL"])).batch(FIRST)["ngrams"]
    assert plain.tolist() == stretched.tolist()


def test_each_word_points_at_its_own_tokens(backbone):
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    batch = SubwordFeaturiser(tokenizer)(Posts.cut(["  Zanzibar   was😭 </s>"])).batch(FIRST)
    tokens = batch["tokens"][0].tolist()
    ranges = zip(batch["first_tokens"][0], batch["last_tokens"][0], strict=True)
    words = [tokenizer.decode(tokens[first : last + 1]).strip() for first, last in ranges]
    assert words == ["zanzibar", "was", meaning("😭"), "<", "/", "s", ">"]
    assert tokens.count(tokenizer.token_to_id("</s>")) == 1


def test_batches_hold_each_row_once_within_their_budget():
    lengths = np.random.default_rng(0).integers(1, 40, 500)
    batches = list(batches_by_length(lengths, positions=100))
    assert sorted(np.concatenate(batches)) == list(range(500))
    assert max(len(rows) * lengths[rows].max() for rows in batches) <= 100


LEXICON = Lexicon(["so", "cool", "terrible", "service", "local", "muslim", "un", "(love)", "food"])


@pytest.mark.parametrize(
    ("text", "tokens", "first_tokens"),
    [
        ("Sooo #terribleservice cool", "so terrible service cool", [0, 1, 3]),
        ("#TerribleService uncool", "terrible service un cool", [0, 2]),
        ("Muslim food #muslimfood <3", "local food local food (love)", [0, 1, 2, 4]),
    ],
)
def test_words_become_a_lexicons_tokens(text, tokens, first_tokens):
    batch = TokenFeaturiser(LEXICON)(Posts.cut(["cool", text])).batch(np.array([1]))
    assert [LEXICON.words[token - 1] for token in batch["tokens"][0]] == tokens.split()
    assert batch["first_tokens"][0].tolist() == first_tokens


def test_with_a_lexicon_a_transformer_reads_words_spelled_out(backbone):
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    posts = Posts.cut(["Jewish food 😭 #terribleservice #zq"])
    tokens = SubwordFeaturiser(tokenizer, LEXICON)(posts).tokens.values[1:-1]
    read = " local food (sad loudly crying face) # terrible service # zq"
    assert tokenizer.decode(tokens.tolist()) == read
