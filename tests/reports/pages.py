import html
import re


def shown(page):
    body = page.read_text(encoding="utf-8").partition("</style>")[2]
    body = re.sub("<script.*?</script>", "", body, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
