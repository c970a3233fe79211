"""The share of each file's posts that an English model gives no label, and the CPU time it takes.

python -m benchmarks.languages FILE...
"""

import sys
import time
from pathlib import Path

from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader
from tse.text.language import in_other_language
from tse.text.posts import Posts

BATCH = 4_000


def main(files: list[str]) -> None:
    in_other_language(Posts.cut(["Le pain est délicieux"]))  # loads the lists and the identifier
    print(f"{'posts':>9} {'no label':>9} {'µs a post':>10}  file")
    for file in files:
        texts = LoadedPosts.of(PostReader.open(Path(file))).texts
        count, seconds = 0, 0.0
        for first in range(0, len(texts), BATCH):
            posts = Posts.cut(texts[first : first + BATCH])
            started = time.process_time()
            count += int(in_other_language(posts).sum())
            seconds += time.process_time() - started
        print(
            f"{len(texts):9,} {count / len(texts):9.2%} {seconds / len(texts) * 1e6:10.1f}  {file}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
