"""Recipes in order of their validation score, and whether the first one's lead is real."""

from collections.abc import Sequence

from tse.runs.intervals import Interval
from tse.runs.recipes import Recipe, recipe_warnings

_MOST_NAMED = 3


class Ranking:
    """By Jaccard if every recipe finds spans, and otherwise by accuracy. Never by the test set."""

    def __init__(self, recipes: Sequence[Recipe]) -> None:
        with_spans = ["jaccard" in each.intervals for each in recipes]
        self.has_spans = any(with_spans)
        self.metric = "jaccard" if all(with_spans) else "accuracy"
        self.title = "Jaccard" if all(with_spans) else "accuracy"
        self.recipes = sorted(recipes, key=lambda each: -self.score(each).mean)
        self.splits = list(dict.fromkeys(each.splits for each in self.recipes))
        self._gaps = {
            each.name: each.differences_from(self.recipes[0])[0].get(self.metric)
            for each in self.recipes[1:]
        }

    def score(self, recipe: Recipe) -> Interval:
        return recipe.intervals[self.metric]

    def split_number(self, recipe: Recipe) -> int:
        """Equal for recipes that were validated on the same posts."""
        return self.splits.index(recipe.splits) + 1

    def gap(self, recipe: Recipe) -> Interval | None:
        """Its paired difference from the first recipe, if they have validation posts in common."""
        return self._gaps.get(recipe.name)

    def headline(self) -> str:
        """Calls the first recipe the best only if every other's gap is below zero throughout."""
        first, *others = self.recipes
        if not others:
            return f"There is one recipe, {first.name}."
        unpaired = [each for each in others if self.gap(each) is None]
        tied = [each for each in others if (gap := self.gap(each)) and gap.high >= 0]
        doubts = [f"its lead over {_listed(tied)} is within chance"] if tied else []
        doubts += [f"it shares no post with {_listed(unpaired)}"] if unpaired else []
        if not doubts:
            return f"The best by validation {self.title} is {first.name}."
        return f"{first.name} has the highest validation {self.title}, but {' and '.join(doubts)}."

    def warnings(self) -> list[str]:
        warnings = recipe_warnings(self.recipes)
        if len(self.splits) > 1:
            warnings.append(
                f"These runs used {len(self.splits)} different splits of the data. Only scores "
                "with the same number under Split are comparable. A gap uses the shared posts."
            )
        return warnings


def _listed(recipes: Sequence[Recipe]) -> str:
    if len(recipes) > _MOST_NAMED:
        return f"{len(recipes)} other recipes"
    return " and ".join(each.name for each in recipes)
