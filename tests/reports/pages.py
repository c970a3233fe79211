import html
import re


def shown(page):
    body = page.read_text(encoding="utf-8").partition("</style>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
