"""The page on how people feel, over time and by group, and why."""

from itertools import chain

from tse.analysis.periods import say_stretch
from tse.analysis.trends import Trends
from tse.reports.shared.render import label_colours, render
from tse.reports.trends import figures
from tse.reports.trends.embedded import embedded, plain
from tse.reports.trends.headline import Finding
from tse.reports.trends.links import Filters, during, in_period, only, url

_TOPIC_FEELINGS = 4


def trends_report(
    name: str, trends: Trends, spikes: list[Finding], findings: list[Finding], *, with_posts: bool
) -> str:
    """The page for the file `name`. Without posts it has only counts and phrases, and no links."""
    colours, timeline = label_colours(trends.scale.labels), trends.timeline
    groups = [*trends.shown, trends.everyone]
    sides = [trends.sides(group) for group in groups]
    feelings = [trends.feelings(topic, _TOPIC_FEELINGS) for topic in trends.topics]

    data = None
    if with_posts:
        reasons = [reason for own in sides for side in own for reason in side.reasons]
        in_posts = [each.phrases for each in trends.causes] + [each.contexts for each in reasons]
        in_spans = [*feelings, [reason.phrase for reason in reasons]]
        data = embedded(trends, chain.from_iterable(in_posts), chain.from_iterable(in_spans))
        data["colours"] = list(colours.values())

    def link(filters: Filters) -> str:
        return url(filters) if with_posts else ""

    def example(place: int) -> tuple[str, int, int]:
        return plain(*trends.posts.loc[place, ["text", "start", "end"]])

    return render(
        "trends/page.html",
        name=name,
        trends=trends,
        spikes=spikes,
        findings=findings,
        colours=colours,
        groups=list(zip(groups, sides, strict=True)),
        topics=list(zip(trends.topics, feelings, strict=True)),
        topics_by_group=len(trends.shown) > 1 and figures.topics_by_group(trends),
        topics_by_period=timeline and figures.topics_by_period(trends, timeline),
        shares_by_period=timeline and figures.shares_by_period(trends, timeline),
        charts=timeline and figures.TimeCharts(trends, timeline, colours, link),
        data=data,
        # A label towards a name is not the post's own, which is what a person would give.
        can_check=with_posts and "about" not in trends.posts,
        few_posts=figures.FEW_POSTS,
        example=example,
        link=link,
        during=during,
        in_period=in_period,
        only=only,
        say_stretch=say_stretch,
    )
