import html
import json
import re


def shown(page):
    body = page.read_text(encoding="utf-8").partition("</style>")[2]
    body = re.sub("<script.*?</script>", "", body, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def embedded_data(page):
    text = page.read_text(encoding="utf-8")
    return json.loads(text.partition('id="data">')[2].partition("</script>")[0])
