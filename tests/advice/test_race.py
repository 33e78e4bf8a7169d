"""The race, on algorithms whose predictions are made up so that nothing needs fitting."""

import numpy as np
import pandas as pd
import pytest

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.data.load import from_memory
from metaselect.evaluation.pool import Failure
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.race.blending import BlendObjective, fit_blend
from metaselect.race.budget import Allowance, Clock
from metaselect.race.entrants import Candidates
from metaselect.race.fitter import Fit
from metaselect.race.race import Race
from metaselect.race.standings import prior_of
from metaselect.targets.losses import LOSSES
from metaselect.targets.target import Predictions

ROWS = 1000
DATASET = from_memory(np.random.default_rng(0).normal(size=(ROWS, 2)), np.arange(ROWS) % 2)
DESIGN = design(DATASET, Protocol(folds=5, split="random"), 0)


class ScriptedFitter:
    """Each algorithm sees the class through noise of its own. One of skill None fails.

    A name that ends in #0 has the noise of its origin.
    """

    design, workers = DESIGN, 1

    def __init__(self, skills, rounds):
        self.skills, self.rounds, self.tasks, self.hints = skills, rounds, [], []
        self.algorithms = {name: Algorithm(name, name) for name in skills}

    def run(self, wanted, likely=()):
        self.tasks += wanted
        self.hints.append(likely)
        return [self._fit(task) for task in wanted]

    def forget(self, names):
        self.forgotten = set(names)

    def _fit(self, task):
        """Return a fit whose model is its task."""
        name, fold = task.algorithm, task.fold or 0
        if self.skills[name] is None:
            return Failure("broken")
        truth = DESIGN.dataset.y[DESIGN.splits[fold].test]
        seed = [*name.removesuffix("#0").encode(), fold]
        noise = np.random.default_rng(seed).normal(size=len(truth))
        margins = np.outer(self.skills[name] * (2 * truth - 1) + noise, [-1, 1])
        predictions = Predictions(margins.argmax(axis=1), margins, "margin")
        return Fit(task, predictions, 0.01, 0, self.rounds.get(name))


def race_of(skills, gains, *, folds=5, budget=None, memory=None, single=False, **forecasts):
    """Run a race. `skills` is in the forecast's order, and `forecasts` overrules its figures.

    An algorithm's family is its name up to any hyphen, and a name with a # is a variant's.
    """
    known = [name for name in skills if "#" not in name]

    def by_name(values, default):
        return pd.Series({name: values.get(name, default) for name in skills}, dtype=float)

    candidates = Candidates(
        lambda scores: by_name(gains, 0)[known],
        by_name(forecasts.get("chances", {}), 0)[known],
        by_name(forecasts.get("seconds", {}), 0.01),
        by_name(forecasts.get("megabytes", {}), 0),
        by_name(forecasts.get("prior", {}), 0.1),
        by_name(forecasts.get("costs", {}), 1),
        {name: [v for v in skills if v.startswith(f"{name}#")] for name in known},
        {name: name.partition("-")[0] for name in skills},
        forecasts.get("unlike", False),
    )
    allowance = Allowance(Clock(budget), 1, 0.05, memory)
    fitter = ScriptedFitter(skills, forecasts.get("rounds", {}))
    race = Race(fitter, allowance, candidates, folds, LOSSES["error"], single)
    race.run(lambda name: None)
    return race


def folds_run(race):
    return {name: len(entrant.fits) for name, entrant in race.entrants.items()}


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("budget", [None, 60])
def test_the_forecasts_first_choice_runs_though_it_promises_the_blend_nothing(single, budget):
    race = race_of({"first": 1.5, "opener": 1}, {"opener": 1}, single=single, budget=budget)
    assert folds_run(race) == {"opener": 5, "first": 5}
    assert [entrant.name for entrant in race.finishers_as_forecast] == ["first", "opener"]


@pytest.mark.parametrize(("budget", "folds"), [(None, 5), (60, None)])
def test_only_a_budget_keeps_a_slow_first_choice_from_running(budget, folds):
    skills = {"first": 1.5, "opener": 1}
    race = race_of(skills, {"opener": 1}, seconds={"first": 100}, budget=budget)
    assert folds_run(race).get("first") == folds


def test_the_first_choice_runs_before_the_blend_spends_the_planned_time():
    race = race_of({"first": 1.5, "opener": 1, "helper": 1}, {"opener": 1, "helper": 0.1})
    assert list(race.entrants) == ["opener", "first", "helper"]


def test_a_spare_worker_starts_on_the_first_choice_while_the_opener_runs(monkeypatch):
    monkeypatch.setattr(ScriptedFitter, "workers", 2)
    race = race_of({"first": 1.5, "opener": 1, "helper": 1}, {"opener": 1, "helper": 0.1}, folds=1)
    assert [task.algorithm for task in race.fitter.hints[0]] == ["first", "helper"]


def test_whatever_could_be_the_best_runs_until_it_is_out_of_reach():
    skills = {"opener": 1, "strong": 1.5, "weak": 0, "unlikely": 2, "slow": 2}
    chances = {"strong": 0.3, "weak": 0.3, "slow": 0.3}
    race = race_of(skills, {"opener": 1}, chances=chances, seconds={"slow": 1})
    assert folds_run(race) == {"opener": 5, "strong": 5, "weak": 1}


@pytest.mark.parametrize(("single", "folds"), [(False, 5), (True, 1)])
def test_an_algorithm_that_only_adds_to_the_blend_is_finished_only_for_a_blend(single, folds):
    race = race_of({"opener": 1.5, "helper": 1}, {"opener": 1, "helper": 0.1}, single=single)
    assert folds_run(race)["helper"] == folds


def folds_kept(race, **weights):
    """Complete a blend, and return the folds of each member's models, with None for all rows."""
    race.complete({race.entrants[name]: weight for name, weight in weights.items()})
    return {name: [task.fold for task in race.entrants[name].models] for name in weights}


def test_finding_the_winner_takes_no_time_from_the_fits_on_all_the_rows():
    forecasts = {"seconds": {"rival": 0.9}, "chances": {"rival": 0.5}}
    race = race_of({"opener": 1, "rival": 1}, {"opener": 1}, folds=2, **forecasts)
    assert folds_run(race)["rival"] == 2
    assert folds_kept(race, opener=1) == {"opener": [None, 0, 1]}


def test_a_member_keeps_fits_in_proportion_to_its_weight_and_those_on_all_the_rows_first():
    skills = dict.fromkeys(["heavy", "middle", "light"], 1)
    race = race_of(skills, skills, rounds=dict.fromkeys(skills, 100))
    assert folds_kept(race, heavy=0.5, middle=0.25, light=0.05) == {
        "heavy": [None, None, 0, 1, 2, 3],
        "middle": [None, 0, 1],
        "light": [None],
    }


def test_a_member_that_is_slow_to_predict_keeps_one_fit():
    assert folds_kept(race_of({"kernel": 1}, {}, costs={"kernel": 15}), kernel=1) == {
        "kernel": [None]
    }


def test_fits_on_all_the_rows_get_the_folds_rounds_and_seeds_of_their_own():
    race = race_of({"boost": 1}, {}, rounds={"boost": 100})
    folds_kept(race, boost=1)
    refits = [task for task in race.fitter.tasks if task.fold is None]
    assert {task.rounds for task in refits} == {115}
    assert len({task.repeat for task in refits}) == len(refits) > 1


def test_a_member_keeps_its_fold_models_when_there_is_no_time_to_refit():
    race = race_of({"slow": 1}, {}, folds=2, seconds={"slow": 100})
    assert folds_kept(race, slow=1) == {"slow": [0, 1]}


@pytest.mark.parametrize(("cost", "members"), [(1, {"good", "weak"}), (1000, {"good"})])
def test_a_member_that_is_slow_to_predict_must_add_more(cost, members):
    skills = {"good": 1.5, "weak": 1}
    race = race_of(skills, skills, costs={"weak": cost})
    base = DATASET.guessing(race.rows)
    objective = BlendObjective(LOSSES["error"], False, False, prior_of(race.finishers, base))
    weights = fit_blend(np.array([e.scores for e in race.finishers]), base, objective).weights
    assert {e.name for e, weight in zip(race.finishers, weights, strict=True) if weight} == members


def test_a_budget_goes_on_to_variants_of_the_members_alone():
    skills = {"good": 2, "good#1": 2, "good#2": 0, "useless": 0, "useless#1": 2}
    race = race_of(skills, {"good": 1, "useless": 0.1}, budget=60)
    assert list(race.entrants) == ["good", "useless", "good#1", "good#2"]
    assert {entrant.name for entrant in race.finishers} - {"useless"} == {"good", "good#1"}
    assert not race.entrants["good#2"].models
    assert race.fitter.forgotten - {"useless"} == {"good#2"}


def test_a_variant_that_repeats_its_origin_is_not_finished():
    race = race_of({"good": 1, "good#0": 1, "good#1": 1}, {"good": 1}, budget=60)
    assert folds_run(race) == {"good": 5, "good#0": 1, "good#1": 5}


def test_the_race_goes_on_after_a_failure():
    race = race_of({"broken": None, "sound": 1}, {"broken": 1, "sound": 0.1})
    assert race.entrants["broken"].failure == "broken"
    assert [entrant.name for entrant in race.finishers] == ["sound"]


def test_a_model_that_is_too_large_is_not_fitted_until_there_is_the_memory_that_it_asks_for():
    arguments = {"forest": 2, "small": 1}, {"forest": 1, "small": 0.1}
    refused = race_of(*arguments, megabytes={"forest": 200})
    assert folds_run(refused) == {"forest": 0, "small": 5}
    assert "`memory` to be about 4,000 MB" in refused.entrants["forest"].failure
    assert folds_run(race_of(*arguments, megabytes={"forest": 200}, memory=4000))["forest"] == 5


def test_the_only_candidate_runs_however_large_it_is():
    assert folds_run(race_of({"forest": 1}, {}, megabytes={"forest": 200})) == {"forest": 5}


@pytest.mark.parametrize(("megabytes", "folds"), [(150, [None, 0, 1]), (200, [0, 1])])
def test_a_member_is_refitted_only_while_there_is_room_for_the_model(megabytes, folds):
    race = race_of({"forest": 1}, {}, folds=2, megabytes={"forest": megabytes})
    assert folds_kept(race, forest=1) == {"forest": folds}


def test_a_second_algorithm_runs_though_the_first_took_all_the_planned_time():
    skills, seconds = dict.fromkeys(["opener", "second", "third"], 1), {"opener": 0.6}
    seconds |= {"second": 0.3, "third": 0.3}
    race = race_of(skills, {"opener": 1, "second": 0.2, "third": 0.1}, seconds=seconds)
    assert folds_run(race) == {"opener": 5, "second": 5}


VARIANTS = {"net-1": 0.5, "net-2": 0.5, "tree-1": 0, "tree-2": 0, "linear-1": 2}
VARIANT_GAINS = {"net-1": 1, "net-2": 0.1}


def test_a_trusted_forecast_leaves_other_families_untried():
    assert list(race_of(VARIANTS, VARIANT_GAINS).entrants) == ["net-1", "net-2"]


@pytest.mark.parametrize("budget", [None, 60])
def test_on_unlike_data_each_family_is_tried_before_any_variant(budget):
    race = race_of(VARIANTS, VARIANT_GAINS, unlike=True, budget=budget)
    assert list(race.entrants) == ["net-1", "tree-1", "linear-1", "net-2"]
    assert (folds_run(race)["tree-1"], folds_run(race)["linear-1"]) == (1, 5)


@pytest.mark.parametrize(
    ("skill", "chance", "doubts"), [(1.2, 0.01, True), (1.2, 0.5, False), (0.5, 0.01, False)]
)
def test_only_an_outsider_that_is_far_ahead_contradicts_the_forecast(skill, chance, doubts):
    race = race_of(VARIANTS | {"net-2": skill}, VARIANT_GAINS, chances={"net-2": chance})
    assert ("linear-1" in race.entrants) == doubts


def test_a_family_is_tried_by_a_quick_member_or_not_at_all():
    race = race_of(VARIANTS, VARIANT_GAINS, unlike=True, seconds={"tree-1": 5, "linear-1": 5})
    assert set(race.entrants) == {"net-1", "net-2", "tree-2"}


def test_a_trial_that_is_far_ahead_is_finished_though_the_planned_time_has_run_out():
    race = race_of(VARIANTS, VARIANT_GAINS, unlike=True, seconds={"net-1": 0.6, "linear-1": 0.24})
    assert folds_run(race)["linear-1"] == 5


def test_a_doubted_forecasts_slow_first_choice_is_not_run():
    race = race_of({"first": 1, "opener": 1}, {"opener": 1}, seconds={"first": 100}, unlike=True)
    assert list(race.entrants) == ["opener"]


def test_a_failed_trial_does_not_end_the_trials():
    race = race_of(VARIANTS | {"tree-1": None}, VARIANT_GAINS, unlike=True)
    assert folds_run(race)["linear-1"] == 5


@pytest.mark.parametrize(
    ("first", "second", "task", "are_variants"),
    [
        ("MLP-Wide", "MLP-Deep", "classification", True),
        ("C4.5", "CART", "classification", True),
        ("MLP-Splines", "Splines", "classification", False),
        ("C4.5", "CN2", "classification", False),
        ("CART", "kNN", "regression", False),
    ],
)
def test_variants_share_an_estimator_or_a_classic_package(first, second, task, are_variants):
    families = {CATALOGUE[name].for_task(task).family for name in (first, second)}
    assert (len(families) == 1) == are_variants


def test_each_of_a_users_own_estimators_is_a_family():
    assert Algorithm("a", "mine.Forest").family != Algorithm("b", "mine.Network").family
