"""What the lessons on bias and variance say, and what happens when a student does as they ask."""

import numpy as np
from pytest import approx

import engine
from engine.analysis.paths import path
from engine.analysis.variability import bias_variance


def kept(fit):
    return [name for name, weight in zip(fit.data.x_names, fit.coefficients, strict=True) if weight]


def survivors(scene):
    """Each set of predictors that the lasso keeps as its slider is raised from the step's penalty."""
    penalties = np.geomspace(scene.given("lasso")["penalty"], scene.slider("lasso", "penalty")[1] * 1.01, 80)
    return list(dict.fromkeys(tuple(kept(scene.fit("lasso", penalty=penalty))) for penalty in penalties))


def test_a_local_fit_halves_the_error(scenes):
    crash = scenes["No line will do"]
    assert crash.x.max() < 60
    assert crash.fit("lwlr").rmse < crash.fit("ols").rmse / 2


def test_the_local_line_tips_over(scenes):
    crash = scenes["A new line at every x"]
    local = crash.fit("lwlr").neighbourhood
    assert crash.setup.probe == 17 and local.slope_at(17) < -10 and local.slope_at(26) > 10


def test_a_wide_bell_hides_the_jolt(scenes):
    crash = scenes["Too wide"]
    assert crash.y.min() < -120 and crash.curve("lwlr").min() > -60
    widest = crash.slider("lwlr", "bandwidth")[1]
    assert crash.curve("lwlr", bandwidth=widest) == approx(crash.curve("ols"), abs=0.05 * np.ptp(crash.y))


def test_a_narrow_bell_fits_well_and_predicts_badly(scenes):
    crash = scenes["Too narrow"]
    tuning, narrow = crash.tuning(), crash.given("lwlr")["bandwidth"]
    assert 1 < tuning.best < 2
    assert crash.fit("lwlr").rmse < crash.fit("lwlr", bandwidth=tuning.best).rmse
    assert engine.tune("lwlr", crash.data, "bandwidth", [narrow]).test_error[0] > 1.4 * np.nanmin(
        tuning.test_error
    )


def test_lowess_fades_the_outlier_that_bumps_a_local_fit(scenes):
    wave = scenes["Local and robust"]
    (x,) = wave.x[wave.planted]
    truth = 5 + 3 * np.sin(x)
    assert wave.at("lowess", x) == approx(truth, abs=0.4) and wave.fit("lowess").weights[-1] == 0
    assert min(wave.at("lwlr", x), wave.at("lowess", x, iterations=0)) > truth + 1.5


def test_one_bend_halves_the_error(scenes):
    few = scenes["Too stiff"]
    assert len(few.y) == 16
    assert few.fit("ols", degree=2).rmse / few.fit("ols").rmse == approx(0.5, abs=0.03)


def test_a_high_degree_learns_the_noise(scenes):
    few = scenes["Too eager"]
    assert few.given("ols")["degree"] == 11
    assert few.fit("ols").rmse < few.fit("ols", degree=2).rmse
    assert few.off_truth("ols") > 3 * few.off_truth("ols", degree=2)
    assert few.fit("ols", degree=15).r_squared == approx(1) and few.off_truth("ols", degree=15) > 10


def test_hidden_points_expose_overfitting(scenes):
    exam = scenes["Set a real exam"]
    assert len(exam.sheet) - len(exam.y) == 4 and exam.given("ols")["degree"] == 10
    assert exam.held_out_error("ols") > 10 * exam.fit("ols").rmse
    assert (round(exam.held_out_error("ols")), round(exam.held_out_error("ols", degree=2))) == (3, 1)


def test_cross_validation_picks_the_true_degree(scenes):
    tuning = scenes["Let the data choose"].tuning()
    assert tuning.best == 2
    assert (np.diff(tuning.train_error[np.isfinite(tuning.train_error)]) < 1e-9).all()
    assert np.nanmax(tuning.test_error) > 100 * tuning.test_error[0]


def test_bias_gives_way_to_variance(scenes):
    few = scenes["Bias and variance"]
    parts = bias_variance("ols", few.sheet.recipe, few.step.tune, [1, 2, 6])
    assert parts.bias_squared[0] > 2 * parts.variance[0] and parts.variance[2] > 10 * parts.bias_squared[2]
    assert parts.total.argmin() == 1
    line, bend, wiggle = (few.fan("ols", degree=degree).std(axis=0).mean() for degree in (1, 2, 6))
    assert bend < line < wiggle / 2


def test_more_data_tame_a_high_degree_only_where_they_lie(scenes):
    many = scenes["More data tames it"]
    assert (len(many.y), many.given("ols")["degree"]) == (400, 11) and many.off_truth("ols") < 0.2
    view, erased = many.step.study.view, many.without(np.flatnonzero(many.x > 6))
    assert not view.bottom < erased.at("ols", 8) < view.top


def nudged(scene, method):
    """How far the curve moves, at most, when the third point from the left is dragged up by 1."""
    row = np.argsort(scene.x)[2]
    return np.abs(scene.moving(row, scene.x[row], scene.y[row] + 1).curve(method) - scene.curve(method)).max()


def test_ten_points_and_degree_nine(scenes):
    few = scenes["Perfect and useless"]
    fit = few.fit("ols")
    assert len(few.y) == 10 and fit.rmse < 1e-6 and few.off_truth("ols") > 1.5
    assert np.abs(fit.coefficients * few.x.max() ** np.arange(1, 10)).max() > 1000 * few.y.max()
    assert nudged(few, "ols") > 5


def test_ridge_calms_the_same_degree(scenes):
    few = scenes["A fine for big numbers"]
    assert few.given("ridge")["degree"] == few.given("ols")["degree"] == 9
    assert few.fit("ridge").rmse > 0.1 and few.off_truth("ridge") < few.off_truth("ols") / 4
    assert nudged(few, "ridge") < 0.5 < 5 < nudged(few, "ols")


def test_a_huge_penalty_flattens_the_fit(scenes):
    few = scenes["Too strict"]
    least, most = few.slider("ridge", "penalty")
    assert least < 1 < few.given("ridge")["penalty"] <= most
    assert few.curve("ridge") == approx(few.y.mean(), abs=0.05 * np.ptp(few.y))
    assert (
        few.off_truth("ridge", penalty=1)
        < min(few.off_truth("ridge"), few.off_truth("ridge", penalty=least)) / 2
    )


def test_the_tuned_penalty_is_nearer_the_truth(scenes):
    few = scenes["Just right"]
    tuning = few.tuning()
    assert tuning.folds == len(few.y)
    assert few.off_truth("ridge", penalty=tuning.best) < few.off_truth("ridge") / 2


def test_least_squares_uses_every_useless_predictor(scenes):
    suspects = scenes["Twelve suspects"]
    assert list(np.flatnonzero(suspects.sheet.recipe.truth(np.eye(12)) - 3)) == [0, 1, 2]
    assert len(kept(suspects.fit("ols"))) == 12


def test_the_lasso_keeps_the_three_real_predictors(scenes):
    suspects = scenes["Pay to stay"]
    assert kept(suspects.fit("lasso")) == ["x1", "x2", "x3"]
    assert (np.abs(suspects.fit("lasso").coefficients) < np.abs(suspects.fit("ols").coefficients)).all()
    assert len(kept(suspects.fit("lasso", penalty=1))) >= 8


def test_the_strongest_predictor_goes_last(scenes):
    assert survivors(scenes["Last one standing"]) == [("x1", "x2", "x3"), ("x1", "x2"), ("x1",), ()]


def test_ridge_drops_nothing(scenes):
    sizes = np.abs(path("ridge", scenes["Ridge never lets go"].data).coefficients)
    assert sizes.shape[1] == 12 and sizes.min() > 0
    assert sizes.sum(axis=1).min() < sizes.sum(axis=1).max() / 50


def test_three_measurements_of_a_car_are_enough(scenes):
    cars = scenes["Real cars"]
    order, names = survivors(cars), list(cars.data.x_names)
    assert len(names) == 10 and set(order[0]) == {"Weight (1000 lb)", "Cylinders", "Horsepower"}
    assert order[-2] == ("Weight (1000 lb)",)
    engine_size, three = (
        cars.data.x[:, names.index("Engine size (cu in)")],
        [names.index(n) for n in order[0]],
    )
    assert np.corrcoef(engine_size, cars.y)[0, 1] < -0.8
    assert engine.fit("ols", engine.Dataset(cars.data.x[:, three], engine_size)).r_squared > 0.85


def test_five_neighbours_change_one_at_a_time(scenes):
    street = scenes["Ask the neighbours"]
    fit = street.fit("knn")
    lit = np.array([fit.weights_at(x) > 0 for x in np.linspace(0, 10, 1500)])
    assert set(lit.sum(axis=1)) == {5} and fit.coefficients is None
    assert set((lit[1:] & ~lit[:-1]).sum(axis=1)) == {0, 1}
    assert fit.predict([0])[0] == approx(street.y[lit[0]].mean())


def test_one_neighbour_and_all_of_them(scenes):
    street = scenes["A perfect score, by cheating"]
    assert street.fit("knn").rmse == approx(0, abs=1e-12)
    assert street.slider("knn", "neighbours")[1] == 40
    assert street.curve("knn", neighbours=40) == approx(street.y.mean())


def test_a_line_beats_every_k_on_a_line(scenes):
    line = scenes["The line wins"]
    assert len(line.y) == 40 and line.at("knn", line.x.max()) == line.at("knn", 14)
    assert line.off_truth("knn", neighbours=line.tuning().best) > 2 * line.off_truth("ols")


def test_neighbours_beat_every_degree_on_a_jump(scenes):
    jump = scenes["The neighbours win"]
    assert jump.off_truth("knn") < min(jump.off_truth("ols", degree=degree) for degree in range(1, 16))


def test_neighbours_fail_among_many_predictors(scenes):
    wide = scenes["Nobody lives next door"]
    errors = [wide.held_out_error("knn", neighbours=k) for k in range(1, len(wide.y) + 1)]
    assert wide.data.width == 20 and min(errors) > 2 * wide.held_out_error("ols")
