"""What the lessons on RANSAC and breakdown say, and what happens when a student does as they ask."""

import math

import numpy as np
from pytest import approx

from engine.analysis.breakdown import breakdown

# Distances from the true line, which climbs 6 in all.
FOUND, LOST = 0.3, 1.0


def test_ransac_finds_the_line_in_half_junk(scenes):
    junk = scenes["Half of it is rubbish"]
    assert (len(junk.y), junk.planted.sum()) == (60, 30)
    assert abs(junk.slope("ols")) < 0.1
    assert junk.off_truth("ransac") < FOUND


def test_the_count_jumps_on_a_good_pair(scenes):
    search = scenes["Guess, then count"]
    trials = search.fit("ransac").trace.trials
    counts = np.array([trial.inlier_count for trial in trials])
    good = np.array([not search.planted[trial.sample].any() for trial in trials])
    assert {len(trial.sample) for trial in trials} == {2}
    assert np.median(counts) < 10 and not good[0]
    assert np.median(counts[good]) > 2 * np.median(counts[~good]) and good[counts.argmax()]


def test_twenty_five_guesses_are_enough(scenes):
    search = scenes["How many guesses?"]
    fit = search.fit("ransac")
    assert 0.75**25 < 1 / 1000 < 0.75**24
    assert len(fit.trace.trials) == approx(25, abs=3) and math.comb(len(search.y), 2) == 1770
    refit = np.polyfit(search.x[fit.inliers], search.y[fit.inliers], 1)
    assert fit.fitted == approx(np.polyval(refit, search.x))


def test_thresholds_from_too_small_to_too_large(scenes):
    band = scenes["The width of the band"]
    assert band.fit("ransac").inliers[~band.planted].mean() < 0.5
    assert band.fit("ransac", threshold=0.6).inliers[~band.planted].all()
    widest = band.slider("ransac", "threshold")[1]
    assert band.fit("ransac", threshold=widest).inliers.all()
    assert band.curve("ransac", threshold=widest) == approx(band.curve("ols"))


def test_points_outside_the_band_have_no_vote(scenes):
    before = scenes["Outside the band, no vote"]
    for rng in map(np.random.default_rng, range(10)):
        x = rng.uniform(0, 10, 10)
        after = before.adding(*zip(x, 2 + 0.6 * x + rng.uniform(2, 6, 10), strict=True))
        assert after.fit("ransac").predict(before.grid) == approx(before.curve("ransac"), abs=0.1)
        assert after.at("ols", 5) > before.at("ols", 5) + 0.3


def test_least_squares_gives_way_first_and_all_in_the_end(scenes):
    crash = scenes["A crash test"]
    methods = {name: crash.given(name) for name in crash.setup.methods}
    moved = breakdown(methods, crash.data, crash.step.outlier_kind, shares=(0.1, 0.6))
    early, late = np.array([moved.curve(name) for name in methods]).T
    assert next(iter(methods)) == "ols" and early[0] > 0.4 and early[1:].max() < 0.15
    assert late.min() > 1


def test_a_long_lever_breaks_huber_and_lad(scenes):
    lever = scenes["Huber and LAD: a long lever"]
    assert (lever.planted.sum(), len(lever.y)) == (9, 60)
    assert max(lever.slope(method) for method in ("ols", "huber", "lad")) < 0
    assert lever.slope("theil-sen") > 0.4


def test_theil_sen_falls_and_lts_holds(scenes):
    third = scenes["Theil–Sen: 29%"]
    assert (1 - 0.29) ** 2 > 0.5 > (1 - 0.30) ** 2
    assert third.planted.mean() == 0.35
    assert third.slope("theil-sen") < 0 and third.off_truth("lts") < FOUND
    assert third.fit("lts").inliers.mean() == approx(0.5, abs=0.02)


def test_ransac_needs_no_majority(scenes):
    swamped = scenes["LTS and MM: half"]
    assert swamped.planted.mean() == 0.7
    assert min(swamped.off_truth("lts"), swamped.off_truth("mm")) > LOST
    assert swamped.off_truth("ransac") < FOUND


def test_ransac_sides_with_the_larger_line(scenes):
    rivals = scenes["RANSAC: a better lie"]
    assert ((~rivals.planted).sum(), rivals.planted.sum()) == (8, 6)
    assert np.array_equal(rivals.fit("ransac").inliers, ~rivals.planted)
    for rng in map(np.random.default_rng, range(10)):
        x = rng.uniform(0, 4, 3)
        joined = rivals.adding(*zip(x, 10 - x + rng.uniform(-0.2, 0.2, 3), strict=True))
        assert joined.slope("ransac") == approx(-1, abs=0.1)


def test_lts_wobbles_on_clean_data_and_mm_hardly_does(scenes):
    clean = scenes["Armour is heavy"]
    width = {method: clean.fan(method).std(axis=0).mean() for method in clean.setup.methods}
    assert not clean.planted.any() and clean.fit("lts").inliers.mean() == approx(0.5, abs=0.02)
    assert width["lts"] > 2 * width["ols"] and width["mm"] < 1.25 * width["ols"]
