"""The search and its plans, on made-up points: no cluster runs here."""

import random
from itertools import combinations, islice

import pytest

from kvtest.explore import fingerprints
from kvtest.explore.plans import Point, Strike, echoing, following
from kvtest.explore.search import Search

WRITE = ("lose-reply", "crash-after", "overtake all")
DELIVERY = ("lag", "gap")
POD_CACHE = ("operator", "Pod")


def points_of(*stops):
    """Each stop is a site, or a site and what is at stake there."""
    stops = [(stop, None) if isinstance(stop, str) else stop for stop in stops]
    sites = [site for site, _ in stops]
    return [
        Point(
            place=place,
            site=site,
            nth=sites[:place].count(site),
            fingerprint=stops[place],
            repeat=stops[:place].count(stops[place]),
            effects=DELIVERY if site.startswith("deliver") else WRITE,
            cache=POD_CACHE if "pod" in site else None,
            delayed=False,
        )
        for place, site in enumerate(sites)
    ]


def strikes_under(plan, points):
    return [Strike(point, effect) for point in points if (effect := plan(point))]


def runs(points, seed=0):
    search = Search(points, random.Random(seed))
    for plan in search:
        strikes = strikes_under(plan, points)
        search.learn(points, strikes)
        yield strikes


def test_the_sweep_tries_every_single_fault_once_and_the_search_ends():
    points = points_of("create pod", "deliver pod", "patch site", "patch site")

    everything = list(islice(runs(points), 5000))

    singles = [Strike(point, effect) for point in points for effect in point.effects]
    assert sorted(everything[: 2 * len(singles) : 2]) == sorted([single] for single in singles)
    assert len(everything) < 5000


def test_a_run_without_points_leaves_nothing_to_try():
    assert list(runs([])) == []


def test_one_fault_of_each_sort_comes_before_a_second_of_any():
    points = points_of(*[("patch site", "progress")] * 30, ("patch site", "outcome"))

    swept = [strike for [strike] in islice(runs(points), 0, 4, 2)]

    assert {strike.point.fingerprint[1] for strike in swept} == {"progress", "outcome"}


@pytest.mark.parametrize("seed", range(5))
def test_a_lost_create_soon_meets_a_stale_cache_of_the_same_kind(seed):
    others = [f"patch kind{number}" for number in range(40)]
    points = points_of(*others[:20], "create pod", "deliver pod", *others[20:])
    wanted = {Strike(points[20], "lose-reply"), Strike(points[21], "lag")}

    assert any(wanted <= set(strikes) for strikes in islice(runs(points, seed), 30))


def test_a_broad_run_holds_faults_of_one_family_far_apart():
    points = points_of(*(f"patch kind{number}" for number in range(300)))

    broad = next(islice(runs(points), 3, None))

    assert len(broad) == 6
    assert len({strike.family for strike in broad}) == 1
    assert all(later.point.place - earlier.point.place > 20 for earlier, later in combinations(broad, 2))


def test_the_seed_alone_decides_the_search():
    points = points_of(*(f"patch kind{number}" for number in range(30)))
    first, again, other = (list(islice(runs(points, seed), 20)) for seed in (1, 1, 2))

    assert first == again != other


def test_an_echo_goes_by_what_is_at_stake_and_a_schedule_by_the_count():
    strike = Strike(points_of(("patch site", "a"), ("patch site", "b"))[1], "lose-reply")
    with_a_retry = points_of(("patch site", "a"), ("patch site", "a"), ("patch site", "b"))

    assert strikes_under(echoing([strike]), with_a_retry) == [Strike(with_a_retry[2], "lose-reply")]
    assert strikes_under(following((strike.disturbance,)), with_a_retry) == [Strike(with_a_retry[1], "lose-reply")]


def test_a_fingerprint_leaves_out_names_values_and_versions():
    def change(name, version, field):
        old = {"kind": "Pod", "metadata": {"name": name, "resourceVersion": "1"}, "status": {"phase": "Running"}}
        new = old | {"metadata": {"name": name, "resourceVersion": version}, "status": old["status"] | {field: name}}
        return fingerprints.of_change(old, new)

    assert change("a", "2", "podIP") == change("b", "9", "podIP") != change("a", "2", "message")
