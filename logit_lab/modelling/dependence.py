"""How a table's rows depend on each other, by group and over time, under a recipe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from logit_lab.columns import Profile
from logit_lab.columns.parsed import as_labels
from logit_lab.findings import InputError
from logit_lab.modelling.classes import define_outcome
from logit_lab.modelling.clusters import Cluster, find_clusters
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.time_trends import Clock, find_clocks
from logit_lab.modelling.working_model import WorkingModel
from logit_lab.reading import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Dependence:
    """The searches for clusters and drift, each run once for a table and an outcome."""

    table: Table
    recipe: Recipe  # with its target
    profiles: Mapping[str, Profile]

    def clusters(self) -> list[Cluster]:
        """The columns that could group the rows under this recipe, best first."""
        recipe, found = self.recipe, self._search("clusters", find_clusters)
        asked = {*recipe.use, *recipe.include}

        def applies(cluster: Cluster) -> bool:
            if cluster.column == recipe.weights or (
                cluster.only_nests and recipe.goal != "explain"
            ):
                return False
            # Whoever asks for an effect of each site, or for odds ratios of an ID, gets those.
            fixed = cluster.identifier and (cluster.is_site or recipe.goal == "explain")
            return cluster.column == recipe.group or cluster.column not in asked or not fixed

        return list(filter(applies, found))

    def aliases(self) -> set[str]:
        """Other IDs of the very units that the group names, such as a number beside a name."""
        if not self.recipe.group:
            return set()
        clusters = self.clusters()
        sizes = [c.n_groups for c in clusters if c.column == self.recipe.group]
        same = (c for c in clusters if sizes and 0.8 < c.n_groups / sizes[0] < 1.25)
        return {c.column for c in same if c.identifier} - {self.recipe.group}

    def clocks(self) -> list[Clock]:
        """The date columns that mark time, with the clearest drift first."""
        group = self.recipe.group
        if not any(profile.format.kind == "date" for profile in self.profiles.values()):
            return []

        def search(working: WorkingModel) -> list[Clock]:
            ids = as_labels(self.table, self.profiles[group].format) if group else None
            return find_clocks(working, None if ids is None else ids.codes + 1)

        return self._search(("clocks", group), search)

    def _search(self, name: object, search: Callable[[WorkingModel], list[T]]) -> list[T]:
        recipe, target = self.recipe, self.recipe.target or ""
        classes = recipe.positive, recipe.classes, recipe.ordered, recipe.at_least
        key = (name, target, *classes, recipe.split_at, recipe.trials, recipe.formats)
        if key not in self.table.cache:
            try:
                outcome, _ = define_outcome(self.table, self.profiles[target].format, recipe)
            except InputError:
                return []
            # The features of an svmlight file have neither IDs nor dates.
            others = {} if self.table.sparse else dict(self.profiles)
            others.pop(target, None)
            others.pop(recipe.trials or "", None)
            self.table.cache[key] = search(
                WorkingModel(self.table, others, outcome.codes(self.table))
            )
        return self.table.cache[key]
