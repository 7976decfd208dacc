import numpy as np
import pytest

import engine
from engine.analysis.generate import OUTLIER_KINDS, SHAPES, Recipe, contaminate


@pytest.mark.parametrize("shape", SHAPES)
def test_a_sample_is_the_truth_plus_the_noise_asked_for(shape):
    recipe = Recipe(shape, size=5000, noise=0.7, predictors=4)
    x, y, planted = recipe.draw()
    assert x.shape == (5000, 4) and x.min() >= 0 and x.max() <= 10 and not planted.any()
    assert np.std(y - recipe.truth(x)) == pytest.approx(0.7, rel=0.05)
    assert np.array_equal(recipe.truth(x * [1, 1, 1, 0]), recipe.truth(x))


def test_the_seed_settles_the_sample():
    first, again, other = (Recipe(seed=seed, outlier_share=0.2).draw()[1] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("kind", OUTLIER_KINDS)
def test_a_larger_share_replaces_the_same_rows_and_more(kind):
    x, y, _ = Recipe().draw()
    (_, _, few), (new_x, new_y, many) = (
        contaminate(x, y, share, kind, np.random.default_rng(0)) for share in (0.1, 0.5)
    )
    assert (few.sum(), many.sum()) == (4, 20) and many[few].all()
    assert np.array_equal(new_y != y, many)
    assert np.array_equal(new_x[:, 0] > x.max(), many & (kind == "leverage"))


@pytest.mark.parametrize(
    "bad",
    [
        {"shape": "blob"},
        {"size": 0},
        {"size": 10**9},
        {"noise": np.nan},
        {"seed": -1},
        {"outlier_kind": "odd"},
    ],
)
def test_a_bad_recipe_names_its_cause(bad):
    with pytest.raises(engine.CannotFit, match=next(iter(bad))):
        Recipe(**bad)
