"""What the first four lessons say, and what happens when a student does as they ask."""

import numpy as np
import pytest
from pytest import approx

from engine.analysis.diagnostics import diagnose
from engine.analysis.influence import influence_map


def test_peas_offspring_differ_a_third_as_much(scenes):
    peas = scenes["Galton's peas"]
    assert (len(set(peas.x)), np.ptp(peas.x)) == (7, 6)
    assert round(peas.y[peas.x == 21].mean() - peas.y[peas.x == 15].mean()) == 2
    assert 0 < peas.slope("ols") < 0.5


def test_children_are_nearer_the_average(scenes):
    heights = scenes["People do it too"]
    assert len(set(zip(heights.x, heights.y, strict=True))) < len(heights.y) == 928
    assert round(heights.x.mean()) == round(heights.y.mean()) == 68
    assert heights.setup.probe == 72
    assert 64 < heights.at("ols", 64) < 68 < heights.at("ols", 72) < 72


def test_parents_are_nearer_the_average_too(scenes):
    swapped = scenes["It works backwards"]
    assert np.array_equal(swapped.x, scenes["People do it too"].y)
    assert 68 < swapped.at("ols", swapped.setup.probe) < 70


def test_top_students_fall_and_bottom_ones_rise(scenes):
    tests = scenes["Luck does not repeat"]
    first, second, top = tests.x, tests.y, tests.step.selection
    assert len(first) == 60 and (np.diff(first) <= 0).all() and list(top) == list(range(10))
    assert first.mean() == approx(second.mean(), abs=1)
    assert second.mean() < second[top].mean() < first[top].mean() - 5
    assert (second[-10:] > first[-10:]).sum() >= 7


def test_no_guess_beats_least_squares(scenes):
    game = scenes["Beat the computer"]
    best = game.fit("ols")
    nudges = np.random.default_rng(0).normal(0, 0.05, (200, 2))
    assert 0 < best.rss < min(np.sum((best.residuals + a + b * game.x) ** 2) for a, b in nudges)


def test_residuals_cancel(scenes):
    few = scenes["Why not just add the misses?"]
    assert np.sum(few.y - (few.y.mean() - 40 * (few.x - few.x.mean()))) == approx(0, abs=1e-9)
    for row in range(4):
        assert few.moving(row, 2.3, 8.1).fit("ols").residuals.sum() == approx(0, abs=1e-9)


def test_squares_chase_a_big_miss_and_lad_does_not(scenes):
    before = scenes["Big misses cost more"]
    after = before.moving(4, np.median(before.x), before.step.study.view.top)
    assert after.at("ols", 5) > before.at("ols", 5) + 1
    assert after.curve("lad") == approx(before.curve("lad"))


@pytest.mark.parametrize("top", [6, 15])
def test_means_and_medians_of_stacks(scenes, top):
    stacks = scenes["Mean and median"].moving(2, 2, top)
    assert stacks.fit("ols").predict([2, 8]) == approx([(1 + 2 + top) / 3, 6])
    assert stacks.fit("lad").predict([2, 8]) == approx([2, 5])


def test_a_line_through_a_parabola(scenes):
    arch = scenes["Best is not always good"]
    signs = np.sign(arch.fit("ols").residuals[np.argsort(arch.x)])
    assert signs[0] == -1 and np.count_nonzero(np.diff(signs)) == 2
    assert arch.fit("ols", degree=2).rmse < 0.01


def test_one_outlier_swings_the_line(scenes):
    honest = scenes["Ten honest points"]
    assert len(honest.y) == 10 and round(honest.slope("ols"), 1) == 0.5
    assert honest.adding((10, 25)).slope("ols") > 1


def test_one_outlier_doubles_the_slope(scenes):
    spoiled = scenes["One against ten"]
    assert round(spoiled.slope("ols"), 1) == 1.0
    assert round(spoiled.without(spoiled.step.selection).slope("ols"), 1) == 0.5


@pytest.mark.parametrize("height", [30, 1e3, 1e6])
def test_robust_methods_shrug_at_any_height(scenes, height):
    dragged = scenes["Methods that shrug"].moving(10, 10, height)
    assert dragged.slope("ols") > height / 30
    assert [dragged.slope("huber"), dragged.slope("theil-sen")] == approx([0.5, 0.5], abs=0.05)
    assert dragged.fit("huber").weights[10] < 0.05


def test_mm_finds_the_years_of_minutes(scenes):
    calls = scenes["It really happened"]
    high = calls.y > 100
    assert list(calls.x[high]) == list(range(1964, 1970))
    assert calls.fit("mm").weights[high].max() < 0.01
    cleaned = calls.without(np.flatnonzero((calls.x >= 1964) & (calls.x <= 1970)))
    assert np.abs(calls.curve("ols") - calls.curve("mm")).max() > 50
    assert np.abs(cleaned.curve("ols") - cleaned.curve("mm")).max() < 1


def test_dinosaurs_lie_below_and_humans_above(scenes):
    animals = scenes["Not every outlier is a mistake"]
    names = animals.sheet.table.columns[animals.setup.label].text.to_numpy()
    ranked = names[np.argsort(animals.fit("mm").residuals)]
    assert set(ranked[:3]) == {"Brachiosaurus", "Diplodocus", "Triceratops"}
    assert ranked[-1] == "Human"


def test_an_outlier_tilts_the_line_only_from_the_side(scenes):
    seesaw = scenes["A see-saw"]
    clean = seesaw.without(np.array([9]))
    assert seesaw.at("ols", seesaw.x.mean()) == approx(seesaw.y.mean())
    assert seesaw.slope("ols") == approx(clean.slope("ols"))
    assert 0 < seesaw.at("ols", 10) - clean.at("ols", 10) < 1
    assert all(seesaw.moving(9, edge, seesaw.y[9]).slope("ols") < 0 for edge in (0, 1, 2))


def test_harm_needs_a_lever_and_a_miss(scenes):
    clean = scenes["A map of power"]
    left, right, bottom, top = clean.step.study.view
    assert clean.adding((19, clean.at("ols", 19))).slope("ols") == approx(clean.slope("ols"))
    assert clean.adding((19, bottom + 1)).slope("ols") < 0
    shade = influence_map("ols", clean.data, (left, right), (bottom, top), cells=(21, 21)).distance
    assert min(shade[0, -1], shade[-1, 0]) > 2 * shade[:, 10].max()


@pytest.mark.parametrize("height", [1, 12.5, 15])
def test_a_point_of_full_leverage_has_no_residual(scenes, height):
    disguise = scenes["The perfect disguise"]
    lone = disguise.x.argmax()
    assert np.count_nonzero(disguise.x == 8) == 10
    fit = disguise.moving(lone, 19, height).fit("ols")
    assert (fit.residuals[lone], diagnose(fit).leverage[lone]) == approx((0, 1), abs=1e-9)


def test_four_giants_turn_the_line(scenes):
    stars = scenes["Four giant stars"]
    giants, leverage = stars.step.selection, diagnose(stars.fit("ols")).leverage
    assert len(leverage) == 47 and set(np.argsort(leverage)[-4:]) == set(giants)
    assert stars.x[giants].max() < np.delete(stars.x, giants).min()
    assert stars.y[giants].min() > np.median(stars.y)
    assert stars.slope("ols") < 0 < stars.without(giants).slope("ols")


def test_huber_follows_the_giants_but_mm_and_lts_do_not(scenes):
    stars, giants = scenes["Robust is not always enough"], scenes["Four giant stars"].step.selection
    assert stars.slope("huber") < 0 and min(stars.slope("mm"), stars.slope("lts")) > 2
    assert stars.fit("huber").weights[giants].min() > 0.8
    assert stars.fit("mm").weights[giants].max() < 0.01
    assert not stars.fit("lts").inliers[giants].any()
