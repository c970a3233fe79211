"""Where each platform's exports keep a post's text."""

from typing import NamedTuple


class Shape(NamedTuple):
    """Dotted paths, which may all lie inside a wrapper, as an X archive's lie inside `tweet`."""

    texts: tuple[str, ...]  # forms of one text, of which the fullest is read
    reposts: tuple[str, ...] = ()  # where a repost keeps the original, whose text is read instead
    titles: tuple[str, ...] = ()  # joined on in front
    marks: tuple[str, ...] = ()  # other fields, all needed to tell it from a later shape


# The first that a file has is read.
SHAPES = {
    "Mastodon's API, where only some posts have a `text`": Shape(
        ("content",), reposts=("reblog",), marks=("spoiler_text",)
    ),
    "app-store-scraper and google-play-scraper for Node": Shape(
        ("text",), titles=("title",), marks=("version", "score", "userName")
    ),
    "Apify's App Store reviews": Shape(("text",), titles=("title",), marks=("appVersion",)),
    "X API 1.1 and 2, twarc, X archives, snscrape, Apify, Bluesky, Label Studio": Shape(
        texts=(
            "note_tweet.text",
            "note_tweet.note_tweet_results.result.text",
            "extended_tweet.full_text",
            "full_text",
            "fullText",
            "rawContent",
            "legacy.full_text",
            "text",
        ),
        reposts=(
            "retweeted_status",
            "referenced_tweets.type=retweeted",
            "retweetedTweet",
            "retweeted_tweet",
            "retweet",
            "legacy.retweeted_status_result.result",
        ),
    ),
    "Twint": Shape(("tweet",)),
    "Mastodon, snscrape before 0.5, Google Play scrapers": Shape(
        ("content",), reposts=("reblog", "retweetedTweet")
    ),
    "App Store feed": Shape(("content.label",), titles=("title.label",)),
    "YouTube": Shape(("snippet.topLevelComment.snippet.textOriginal", "snippet.textOriginal")),
    "YouTube, as HTML": Shape(
        ("snippet.topLevelComment.snippet.textDisplay", "snippet.textDisplay")
    ),
    "YouTube, flattened": Shape(("textOriginal",)),
    "YouTube, flattened, as HTML": Shape(("textDisplay",)),
    "Reddit, App Store Connect": Shape(("selftext", "body"), titles=("title",)),
    "App Store scrapers, Google Play Console": Shape(
        ("review_text", "reviewText", "review_body", "review"), titles=("review_title", "title")
    ),
    **{
        f"A column called {name}": Shape((name,))
        for name in (
            *("tweet_text", "tweet_content", "post_text", "comment_text", "commentText"),
            "renderedContent",
            *("comment_body", "comment", "caption", "message", "post", "sentence"),
        )
    },
}

# Where a page of results keeps its posts. Any other list is a page if its items have a text.
PAGES = (
    "data",  # X API 2, App Store Connect, Pushshift
    "data.children",  # Reddit
    "statuses",  # X API 1.1, Mastodon's search
    "items",  # YouTube
    "feed",  # Bluesky
    "feed.entry",  # App Store
    "posts",  # Bluesky's search
    "orderedItems",  # a Mastodon archive's outbox.json
)

# Where a post keeps its replies, which are posts too.
REPLIES = (
    ("replies", "comments"),  # YouTube
    ("data", "replies"),  # Reddit
)

# Where other posts keep theirs, which are read only when the user names them.
COMMENTS = ("comments", "comments.data", "replies", "replies.comments")

# Fields that may hold a post's title. Where its shape has none, one is read only if the user names
# it, as it may be the title of a video or a thread that many posts share.
TITLES = ("title", "review_title", "headline", "subject")

# Beside one of these and a list of posts, a `message` is the API's own, such as "OK".
STATUSES = frozenset({"status", "success", "ok", "code", "status_code", "statusCode"})

# Objects whose words aren't the post's own.
ASIDES = frozenset(
    {
        *("user", "author", "account", "owner", "profile", "place", "card", "poll", "embed"),
        *("quote", "quoted_status", "quotedTweet", "quoted_tweet", "parent", "reply", "reason"),
        *("entities", "extended_entities", "media", "attachments", "includes", "developerComment"),
        *("meta", "search_metadata", "error", "errors", "annotations", "predictions"),
    }
)

# Each is a column, or the last part of a path.
TEXT_NAMES = tuple(
    dict.fromkeys(
        path.rpartition(".")[2]
        for shape in SHAPES.values()
        for path in shape.texts
        if not path.endswith(".label")
    )
)
