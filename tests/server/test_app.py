import json
import re
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

import tse
from tests.helpers import sample
from tse.errors import InputError
from tse.inference.answers import Skip
from tse.inference.predictor import Predictor
from tse.server.app import create_app
from tse.server.schema import PredictResponse

RUSSIAN = "Какой сегодня прекрасный день, я очень рад вас всех видеть"


def ask(client, texts, **options):
    response = client.post("/predict", content=json.dumps({"texts": texts, **options}))
    assert response.status_code == 200, response.text
    return response.json()["predictions"]


def gist(answers):
    return [(each["label"], each["span"], each["start"], each["end"]) for each in answers]


def metric(client, name):
    return float(re.search(rf"^{re.escape(name)} (.*)", client.get("/metrics").text, re.M)[1])


class Watched:
    """A model that shows its featuriser's posts to a function first. It passes for a slow one."""

    def __init__(self, model, watch):
        self._model, self._watch, self.reads = model, watch, "subwords"
        self.card, self.logits, self.featuriser = model.card, model.logits, self

    def __call__(self, posts):
        self._watch(posts.texts)
        return self._model.featuriser(posts)

    def use_one_core(self):
        pass


def test_answers_are_those_of_python_in_the_documented_shape(serve, model):
    texts = ["So cooooool", "", None, "[deleted]", "😡 late again", "\ud83d"]
    found = ask(client := serve(), texts)
    assert found == [each.to_dict() for each in model.predict([*texts[:-1], "\ufffd"])]
    assert ask(client, []) == []
    schema = client.get("/openapi.json").json()["components"]["schemas"]["Prediction"]
    assert schema["required"] == list(found[0])
    PredictResponse.model_validate({"predictions": found})


@pytest.mark.parametrize(
    "options",
    [
        {"sentiments": "neutral"},
        {"sentiments": ["positive", " Negative"]},
        {"about": "service"},
        {"about": ["food", None]},
    ],
)
def test_options_mean_what_they_do_in_python(serve, model, options):
    texts = ["The food was great but the service was awful"] * 2
    found = ask(serve(), texts, **options)
    assert found == [each.to_dict() for each in model.predict(texts, **options)]
    assert found != [each.to_dict() for each in model.predict(texts)]


def test_opinions_heads_and_other_languages_are_asked_for_by_request(serve, model):
    client = serve(Predictor(model.models, skips=list(Skip)))
    [found] = ask(client, ["I love the food but I hate the service"], opinions=True)
    assert [each["label"] for each in found["opinions"]] == ["positive", "negative"]
    assert not ask(client, [RUSSIAN])[0]["label"]
    assert ask(client, [RUSSIAN], any_language=True)[0]["label"]
    texts = list(sample().text[:5])
    for head in client.get("/health").json()["heads"]:
        expected = [each.to_dict() for each in tse.load(head=head).predict(texts)]
        assert ask(client, texts, head=head) == expected


def test_a_bad_text_fails_only_itself_and_is_never_logged(serve, model, caplog):
    def fail(texts):
        if (text := "a sec" + "ret") in texts:
            raise RuntimeError(text)

    client = serve(Predictor([Watched(model.models[0], fail)]))
    texts = ["I love it", "a secret", 7, "x" * 25_001, "fine", "I hate it"]
    sentiments = ["positive"] * 4 + ["meh", "negative"]
    found = ask(client, texts, sentiments=sentiments)
    assert [each["label"] for each in found] == ["positive", "", "", "", "", "negative"]
    reasons = ["", "model failed", "must be a string", "25,001", "not one of the model's", ""]
    for each, reason in zip(found, reasons, strict=True):
        assert reason in each["error"] if reason else "error" not in each
    assert "RuntimeError" in caplog.text
    assert "secret" not in caplog.text
    assert metric(client, 'tse_posts_total{label="(error)"}') == 4


def test_faulty_requests_are_refused_with_the_reason(serve):
    client = serve(max_body=20_000, max_batch=3)
    for body, status, reason in [
        (b"", 400, "not JSON"),
        (b'{"texts": ["\xff"]}', 400, "not JSON"),
        (b"[" * 19_000, 400, "not JSON"),
        (b'["hi"]', 422, "Send a body such as"),
        (b'{"texts": "hi"}', 422, "texts: Input should be a valid list"),
        (b'{"texts": [], "colour": 1}', 422, "colour"),
        (b'{"texts": [], "\\ud83d": NaN}', 422, "Send a body"),
        (b'{"texts": ["a"], "about": []}', 422, "1 texts but 0 names"),
        (b'{"texts": ["a"], "head": "nobody"}', 422, "no head named 'nobody'"),
        (b'{"texts": ["a", "b", "c", "d"]}', 413, "3 texts"),
        (b" " * 20_001, 413, "20,000 bytes"),
        (iter([b" " * 15_000] * 2), 413, "20,000 bytes"),  # with no stated length
    ]:
        response = client.post("/predict", content=body)
        assert (response.status_code, reason in response.json()["detail"]) == (status, True), body
    assert metric(client, 'tse_requests_total{status="413"}') == 3


def test_a_body_that_never_comes_is_given_up_on(serve):
    with socket.create_connection(("127.0.0.1", serve(max_wait=0.05).base_url.port)) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
        assert connection.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize("token", ["", " \n", "sésame"])
def test_a_token_that_would_admit_anyone_or_no_one_is_refused(model, token):
    with pytest.raises(InputError, match="printable ASCII"):
        create_app(model, token=token)


def test_a_token_guards_predictions_and_metrics(serve, model):
    client = serve(token="sesame")
    for header in (b"", b"Bearer wrong", b"Basic sesame", "Bearer é".encode()):
        headers = {"Authorization": header}
        assert client.post("/predict", json={"texts": []}, headers=headers).status_code == 401
        assert client.get("/metrics", headers=headers).status_code == 401
    health = client.get("/health").json()
    assert (health["model"], health["version"]) == (model.digest, tse.__version__)
    assert "token" in client.get("/openapi.json").json()["components"]["securitySchemes"]
    client.headers["Authorization"] = "Bearer sesame"
    assert ask(client, ["I love it"])[0]["label"] == "positive"


def test_waiting_requests_share_a_batch_and_those_past_the_queue_are_refused(serve, model):
    busy, release, batches = threading.Event(), threading.Event(), []

    def hold(texts):
        batches.append(len(texts))
        busy.set()
        release.wait(60)

    client = serve(Predictor([Watched(model.models[0], hold)]), max_queue=8, max_wait=60)
    texts = list(sample().text[:12])
    with ThreadPoolExecutor(13) as pool:
        pool.submit(ask, client, ["first"])
        busy.wait(60)
        sent = [pool.submit(client.post, "/predict", json={"texts": [text]}) for text in texts]
        finished = as_completed(sent)
        refused = [next(finished).result() for _ in range(4)]
        assert client.get("/health").status_code == 200
        release.set()
    assert {(each.status_code, each.headers["Retry-After"]) for each in refused} == {(503, "1")}
    assert batches == [1, 8]
    for text, future in zip(texts, sent, strict=True):
        if (response := future.result()) not in refused:
            assert gist(response.json()["predictions"]) == gist([model.predict(text)[0].to_dict()])
    assert ask(client, ["I love it"])[0]["label"] == "positive"


def test_the_page_marks_the_span_as_text_once_it_has_the_token(serve, model):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    text = "🙂🙂 <img src=x> the concert was amazing"
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto(str(serve(token="sesame").base_url))
        page.get_by_label("token").fill("sesame")
        page.get_by_label("A post").fill(text)
        playwright.expect(page.locator("#marked")).to_have_text(text)
        assert page.locator("mark").inner_text() == model.predict(text)[0].span
        playwright.expect(page.locator("footer")).to_contain_text(model.digest)
