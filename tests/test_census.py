import numpy as np
import pytest

from silic.errors import SilicError
from silic.panel.census import apply_prior, households_to_adults, rake


def test_the_zones_shares_replace_the_base_shares():
    base = [0.5, 0.3, 0.2]
    zones = np.array([[20, 20, 60], [np.nan] * 3, [0, 0, 0], [1, 0, 0]])
    found = apply_prior(np.tile(base, (4, 1)), zones, base)
    np.testing.assert_allclose(found[0], [0.209, 0.203, 0.588])
    np.testing.assert_allclose(found[1:3], [base, base])
    np.testing.assert_allclose(found[3], [0.985, 0.009, 0.006])


def test_the_prior_keeps_a_persons_evidence():
    found = apply_prior(np.array([[0.8, 0.2]]), np.array([[0.2, 0.8]]), [0.5, 0.5])
    assert found[0, 0] / found[0, 1] == pytest.approx(4 * 0.209 / 0.791)


def test_richer_households_hold_more_adults():
    found = households_to_adults(np.array([[0.5, 0.5]]), ["100k_plus", "under_50k"])
    np.testing.assert_allclose(found, [[2.14 / 3.78, 1.64 / 3.78]])
    with pytest.raises(SilicError, match="class rich"):
        households_to_adults(np.array([[0.5, 0.5]]), ["under_50k", "rich"])


def test_raking_moves_a_zone_by_its_effective_size():
    random = np.random.default_rng(0)
    zone = np.repeat([0, 2], [3000, 10])
    chances, weight = random.dirichlet([2, 2, 2], len(zone)), random.uniform(1, 5, len(zone))
    shares = np.array([[0.8, 0.2, 0], [0.3, 0.3, 0.4], [0.1, 0.1, 0.8]])
    raked = rake(chances, zone, weight, shares)
    for number in (0, 2):
        own = zone == number
        n = weight[own].sum() ** 2 / (weight[own] ** 2).sum()
        before, after = (np.average(x[own], 0, weight[own]) for x in (chances, raked))
        np.testing.assert_allclose(after, (n * shares[number] + 30 * before) / (n + 30), atol=1e-5)
        factors = (raked / chances)[own]
        assert np.ptp(factors[:, 0] / factors[:, 1]) < 1e-9
    assert raked.min() > 0
    np.testing.assert_allclose(raked.sum(axis=1), 1)


def test_raking_leaves_alone_those_it_cannot_place():
    chances = np.array([[0.4, 0.6], [0.4, 0.6], [0.4, 0.6], [np.nan, np.nan]])
    shares = np.array([[np.nan, np.nan], [0.9, 0.1], [0.9, 0.1]])
    raked = rake(chances, np.array([-1, 0, 1, 2]), np.array([1.0, 1, 0, 1]), shares)
    np.testing.assert_array_equal(raked, chances)
