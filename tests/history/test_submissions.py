import pytest

import affine_lessons as al
from affine_lessons.history.submissions import PATCHES, multiplier, newcomer


@pytest.mark.parametrize("letter", PATCHES)
def test_the_authors_own_tests_pass(letter):
    patch = PATCHES[letter]
    for point in patch.tests:
        before, after = patch.at(**point)
        assert before == after != "undefined"


def test_two_patches_are_sound_and_three_are_not():
    found = {key: al.check(p.before, p.after, assume=p.assume).status for key, p in PATCHES.items()}
    assert found == {"A": "proved", "B": "refuted", "C": "proved", "D": "refuted", "E": "refuted"}


def test_patch_b_loses_a_value_and_never_changes_one():
    values = [PATCHES["B"].at(x=17, a=a, b=b) for a in range(-3, 4) for b in range(-3, 4)]
    assert {after for before, after in values if before != after} == {"undefined"}


def test_patch_d_is_wrong_only_far_from_the_origin():
    assert multiplier(7, 16) == 9363
    assert next(x for x in range(2**16) if x * 9363 >> 16 != x // 7) == 13110
    assert PATCHES["D"].at(x=13110) == (1872, 1873)


def test_patch_e_is_wrong_only_when_ub_is_below_lb():
    assert PATCHES["E"].at(lb=9, ub=7) == ([], [(5, 2)])
    for ub in range(3, 20):
        before, after = PATCHES["E"].at(lb=3, ub=ub)
        assert before == after


def test_the_newcomer_fails_only_on_a_negative_factor():
    (x,) = al.dims("x")
    for factor in range(-6, 7):
        for expr in (x * factor % 12, (x + factor) % 3, (x * factor) // 2 // 3):
            is_planted = factor < 0 and expr is not (x + factor) % 3
            is_planted &= expr is x * factor % 12 or factor != -6  # Then nothing is rounded.
            assert bool(al.check(newcomer(expr))) != is_planted
