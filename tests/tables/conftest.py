import json

import pytest

from tse.tables.frames import read_posts


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON values under a name. A .jsonl file takes a list of lines."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            lines = content if name.endswith(".jsonl") else [content]
            content = "".join(json.dumps(line) + "\n" for line in lines)
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def texts(save):
    def texts(name, content, text_column=None, **options):
        return list(read_posts(save(name, content), text_column, **options).texts)

    return texts
