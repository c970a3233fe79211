"""The posts in a JSON value, which may be one post, a page of them or a thread."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from tse.tables.columns import dotted, folded
from tse.tables.shapes import ASIDES, COMMENTS, PAGES, REPLIES, STATUSES

Record = dict[str, Any]

_DEEPEST = 4
_NESTS = frozenset({"replies", "data", "thread"})  # keys under which a post may have others
_COMMENT_PATHS = [path.split(".") for path in COMMENTS]


class Pages:
    """Takes posts out of their pages. A post is an object with a key named in `expect`."""

    def __init__(self, expect: Collection[str]) -> None:
        paths = [dotted(name).split(".") for name in expect]
        # A path that picks one item of a list says that the list is no page.
        self._roots = {path[0] for path in paths if any(map(str.isdecimal, path[1:]))}
        # One such as comments[].body says that the list is a page, even inside a post.
        parts = (name.partition("[].") for name in expect)
        inside = [(path, rest) for path, _, rest in parts if rest and path in COMMENTS]
        self._chosen = inside[0][0].split(".") if inside else []
        self._chosen_keys = {folded(rest) for _, rest in inside}
        names = {folded(path[-1]) for path in paths}
        self._is_text = lru_cache(maxsize=1 << 12)(lambda key: folded(key) in names)
        self.path = ""  # where the first page kept its posts

    def posts(self, record: Record) -> list[Record]:
        """A row for each post in `record`, which loses the replies that become rows."""
        if (comments := _take_comments(record, self._chosen)) is not None:
            self.path = ".".join(self._chosen)
            # A comment that has no text must not get its post's.
            keys = self._chosen_keys
            shared = {key: each for key, each in _shared(record).items() if folded(key) not in keys}
            return [shared | each for each in _with_replies(comments)]
        if _field(record, "thread", "post", "record"):  # Bluesky
            return self.posts(record["thread"])
        if self.holds_text(record) or not self._roots.isdisjoint(record):
            has_replies = "replies" in record or "data" in record
            return self._thread(record) if has_replies else [record]
        if rows := _transposed(record):
            return rows
        if not (lists := dict(self._lists(record))):
            return [] if _is_empty_page(record) else [record]
        self.path = self.path or next(iter(lists))
        # A list that isn't a known page may be a video's comments, which need its name.
        shared = _shared(record)
        items = [item if path in PAGES else shared | item for path in lists for item in lists[path]]
        _include(record, items)
        return [post for item in items for post in self.posts(item)]

    def as_record(self, path: str, item: Any) -> Any:
        """What to give `posts` for one item of the list at `path`, which is too long to hold.

        A comment goes back under its key, or it would be taken for a post and left for its replies.
        """
        if path.split(".") != self._chosen:
            return item
        record: Any = [item]
        for key in reversed(self._chosen):
            record = {key: record}
        return record

    def is_page(self, path: str, items: list[Any]) -> bool:
        if not all(type(item) is dict for item in items):
            return False
        return path in PAGES or any(
            self.holds_text(item) or any(self._lists(item)) for item in items[:100]
        )

    def are_posts(self, values: list[Any]) -> bool:
        """A quick test that each is one post: whether all have a text where the first has one."""
        if set(map(type, values)) != {dict} or not (path := self._text_path(values[0])):
            return False
        if self._chosen or any(not _NESTS.isdisjoint(each) for each in values):
            return False
        if path == ("message",) and any(map(self._is_envelope, values)):
            return False
        for key in path:
            values = [each.get(key) if type(each) is dict else None for each in values]
        return set(map(type, values)) == {str}

    def holds_text(self, record: Record) -> bool:
        return bool(self._text_path(record))

    def _text_path(self, record: Record, depth: int = 0) -> tuple[str, ...]:
        for key, value in record.items():
            if type(value) is dict:
                is_own = depth < _DEEPEST and key not in ASIDES and not is_id(key)
                if is_own and (path := self._text_path(value, depth + 1)):
                    return key, *path
            elif key == "message" and self._is_envelope(record):
                continue
            elif type(value) is not list and self._is_text(key):
                return (key,)
        return ()

    def _is_envelope(self, record: Record) -> bool:
        """Whether it is an API's reply around some posts, so that its `message` is no post."""
        if "data" in record or STATUSES.isdisjoint(record):
            return "data" in record
        lists = (each for key, each in record.items() if key not in ASIDES and key not in COMMENTS)
        return any(self.holds_text(first) for each in lists for first in _objects(each)[:1])

    def _lists(self, value: Any, path: str = "") -> Iterator[tuple[str, list[Record]]]:
        if type(value) is dict and value and all(map(is_id, value)):
            value = list(value.values())
        elif path == "feed.entry" and type(value) is dict:  # the App Store's page of one review
            value = [value]
        if type(value) is list and self.is_page(path, value):
            yield path, value
        elif type(value) is dict and path.count(".") < _DEEPEST:
            for key, inner in value.items():
                if key not in ASIDES:
                    yield from self._lists(inner, f"{path}.{key}" if path else key)

    def _thread(self, record: Record) -> list[Record]:
        if type(record.get("data")) is dict:
            _include(record, [record["data"]])
        if _field(record, "post", "record") and type(record.get("replies")) is list:  # Bluesky
            replies = _objects(record.pop("replies"))
            return [record, *(post for each in replies for post in self.posts(each))]
        for outer, inner in REPLIES:
            replies = _field(record, outer, inner)
            replies = _objects([replies] if type(replies) is dict else replies)
            if posts := [post for each in replies for post in self._replies(each)]:
                del record[outer][inner]
                return [record, *posts]
        return [record]

    def _replies(self, value: Record) -> list[Record]:
        path, posts = self.path, self.posts(value)
        self.path = path
        return posts if any(map(self.holds_text, posts)) else []


def is_id(key: str) -> bool:
    """Whether a key is a post's ID, as in {"1052": {...}, "1053": {...}}, and not a field."""
    return key.isdecimal() or sum(map(str.isdecimal, key)) > 3


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if type(value) is dict else None
    return value


def _take_comments(record: Record, path: list[str]) -> list[Record] | None:
    """Remove the list of objects at `path` and return it, less any nulls. None if there is none."""
    items = _field(record, *path)
    if type(items) is not list or not set(map(type, items)) <= {dict, type(None)}:
        return None
    del record[path[0]]  # or the user's path would lead into the list, and not to the row
    return _objects(items)


def _with_replies(comments: list[Record]) -> Iterator[Record]:
    """Each comment and then its replies, at any depth, which are taken out of it."""
    waiting = comments[::-1]
    while waiting:
        comment = waiting.pop()
        if things := _objects(_field(comment, "replies", "data", "children")):  # Reddit's listing
            comment["replies"] = [each.get("data") for each in things if each.get("kind") != "more"]
        replies = [each for path in _COMMENT_PATHS for each in _take_comments(comment, path) or ()]
        waiting += reversed(replies)
        yield comment


def _shared(record: Record) -> Record:
    """The plain values of a page or a post, which each row that comes out of it repeats."""
    return {key: each for key, each in record.items() if not isinstance(each, dict | list)}


def _is_empty_page(record: Record) -> bool:
    """As X and the App Store send them after the last post."""
    is_bare_feed = bool(_field(record, "feed", "author")) and "entry" not in record["feed"]
    return is_bare_feed or _field(record, "meta", "result_count") == 0


def _transposed(record: Record) -> list[Record]:
    """The rows of {"text": {"0": ..., "1": ...}, ...}, which pandas writes by default."""
    first = next(iter(record.values()), None)
    if type(first) is not dict or not all(map(is_id, first)):
        return []
    if not all(type(each) is dict and each.keys() == first.keys() for each in record.values()):
        return []
    if all(type(cell) is dict for each in record.values() for cell in each.values()):
        return []
    return [{name: column[row] for name, column in record.items()} for row in first]


def _include(page: Record, posts: list[Record]) -> None:
    """Give X's posts the originals and authors that their page keeps apart, as twarc does."""
    if type(page.get("includes")) is not dict:
        return
    tweets, users = (
        {str(each.get("id")): each for each in _objects(_field(page, "includes", kind))}
        for kind in ("tweets", "users")
    )
    for post in posts:
        if author := users.get(str(post.get("author_id"))):
            post.setdefault("author", author)
        for reference in _objects(post.get("referenced_tweets")):
            original = tweets.get(str(reference.get("id")), {})
            reference.update({k: original[k] for k in ("text", "note_tweet") if k in original})


def _objects(value: Any) -> list[Record]:
    return [each for each in value if type(each) is dict] if type(value) is list else []
