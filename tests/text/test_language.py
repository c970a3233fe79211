import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tse.text import language
from tse.text.language import in_other_language
from tse.text.posts import Posts

FOREIGN = [
    "Le pain est délicieux",
    "Il pain est très bon",
    "LIVRAISON EN RETARD ENCORE UNE FOIS",
    "Die Party war die beste",
    "@bahn Der Zug hat schon wieder Verspätung #fail https://example.com/a",
    "no me gusta nada 😡",
    "Non mi piace per niente",
    "kkkkk não acredito nisso",
    "De trein is weer te laat",
    "Juna on taas myöhässä",
    "nie polecam tego sklepu",
    "Kargo hala gelmedi rezalet",
    "gue udah capek bgt sama lo",
    "sobrang bagal ng internet dito",
    "Dịch vụ quá tệ",
    "Huduma yenu ni mbaya sana",
    "kya bakwas service hai yaar",
    "Ужасный сервис, ненавижу",
    "Πολύ κακή εξυπηρέτηση",
    "الخدمة سيئة جدا",
    "השירות היה נורא",
    "सेवा बहुत खराब है",
    "சேவை மிகவும் மோசம்",
    "บริการแย่มาก",
    "最悪のサービスだった",
    "iPhone用了三天就坏了",
    "서비스가 너무 별로예요",
]
ENGLISH = [
    "3 hours on hold and still no answer",
    "ngl this slaps fr fr no cap",
    "omg sooooo tireddd rn lolz",
    "ItS fRiDaY aNd I cAn`T wAiT",
    "𝓁𝑜𝓋𝑒 𝓉𝒽𝒾𝓈 𝓈𝑜 𝓂𝓊𝒸𝒽",
    "Mediocre risotto, tasteless gnocchi, surly waiter",
    "the crème brûlée at that café was divine",
    "Tacos @ La Casa de Mi Abuela #comida #muy #rica",
    "Kylian Mbappé, Vinícius Júnior, Luka Modrić",
    "nom nom nom nom",
    "I can't wait to see 東京タワー again next week",
    "Beautiful day #東京 #日本旅行",
]
TOO_SHORT = [
    "",
    "gracias",
    "bon voyage",
    "José García",
    "спасибо",
    "谢谢",
    "10/10",
    "@ana @luis @jo",
]
WORDLESS = [
    "😍😍😍",
    "¯\\_(ツ)_/¯",
    "(ノಠ益ಠ)ノ彡┻━┻",
    "ಠ_ಠ ಠ_ಠ",
    "www.uno.es www.dos.es www.tres.es",
]


def verdicts(texts):
    return in_other_language(Posts.cut(texts)).tolist()


@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages_are_found(text):
    assert verdicts([text]) == [True]


@pytest.mark.parametrize("text", ENGLISH + TOO_SHORT + WORDLESS)
def test_english_short_and_wordless_posts_are_not(text):
    assert verdicts([text]) == [False]


def test_a_long_post_goes_by_most_of_its_words():
    english, french = " ".join(ENGLISH[:1] * 30), " ".join(FOREIGN[:3] * 10)
    assert verdicts([f"{FOREIGN[0]} {english}", f"{ENGLISH[0]} {french}"]) == [False, True]


_pieces = st.sampled_from([*" ".join(FOREIGN + ENGLISH).split(), "www.\ud800", "\0", "\n", "@"])
_texts = st.lists(_pieces | st.text(st.characters(), max_size=6), max_size=8).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(_texts, max_size=5))
def test_any_post_gets_the_same_verdict_alone_as_in_a_batch(texts):
    assert verdicts(texts) == [verdicts([text])[0] for text in texts]


def test_no_word_is_listed_twice():
    lists = Path(language.__file__).with_name("wordlists").glob("*.txt")
    lines = [line for path in lists for line in path.read_text("utf-8").splitlines()]
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    assert len(words) == len(set(words)) > 0


def test_the_identifier_is_loaded_only_for_a_doubtful_post():
    script = """
import sys
from tse.text.language import in_other_language
from tse.text.posts import Posts
for text in ("what a lovely day", "Le pain est trop sec"):
    in_other_language(Posts.cut([text]))
    print("fasttext" in sys.modules, "requests" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["False False", "True False"]
