"""Spans as the competition wants them."""

from collections.abc import Iterable, Iterator

from tse.inference.answers import Answers
from tse.inference.predictor import Predictor, Question
from tse.kaggle.shift import decode_shifted
from tse.text.decode import Decoder, decode


def submission_decoder(predictor: Predictor) -> Decoder:
    """The one that shifts spans, if the predictor learned all its spans from shifted labels."""
    cards = [model.card for model in predictor.models if model.card.finds_spans]
    return decode_shifted if cards and all(card.shifted for card in cards) else decode


def submitted_answers(predictor: Predictor, questions: Iterable[Question]) -> Iterator[Answers]:
    """As `Predictor.stream`, but every text with words is answered, as a submission needs."""
    return predictor.variant(skips=()).stream(questions, submission_decoder(predictor))
