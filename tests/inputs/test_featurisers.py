import numpy as np
from tokenizers import Tokenizer

from tse.inputs.base import batches_by_length
from tse.inputs.subwords import SubwordFeaturiser
from tse.inputs.words import WordFeaturiser
from tse.text.emoji import meaning
from tse.text.words import Tweet

FIRST = np.array([0])


def test_words_find_their_vectors_through_stretching_contractions_and_emoji():
    vocabulary = ["so", "cool", "col", "do", "n't", *meaning("👎").split()]
    batch = WordFeaturiser(vocabulary)([Tweet.cut("Sooo cooooool don’t 👎 zxqv")]).batch(FIRST)
    words = batch["words"][0]
    read = [[vocabulary[each - 1] for each in word if each] for word in batch["pieces"][words]]
    assert read == [["so"], ["cool"], ["do", "n't"], meaning("👎").split(), []]
    assert batch["ngrams"][words].any(1).all()


def test_a_stretched_word_has_the_ngrams_of_the_plain_one():
    plain, stretched = WordFeaturiser([])([Tweet.cut("cool COOOOOOL")]).batch(FIRST)["ngrams"]
    assert plain.tolist() == stretched.tolist()


def test_each_word_points_at_its_own_tokens(backbone):
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    batch = SubwordFeaturiser(tokenizer)([Tweet.cut("  Zanzibar   was😭 </s>")]).batch(FIRST)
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
