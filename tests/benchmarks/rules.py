"""How many true rules are proved, with a proof that replays, and how many false ones refuted."""

import time

import affine_lessons as al
from support.rules import breaks, disguised_rules, false_rules, stated, true_rules


def judged(rule):
    start = time.process_time()
    verdict = al.check(stated(rule), proof=True)
    return verdict, time.process_time() - start


def table():
    yield (
        "Stated rules",
        "Proved",
        "With a proof that replays",
        "Near misses refuted",
        "CPU s a rule: median, most",
    )
    for name, rules in (
        ("As written", true_rules()),
        ("With expressions put in", list(disguised_rules(200, seed=7))),
    ):
        right = list(map(judged, rules))
        wrong = [(rule, *judged(rule)) for rule in false_rules(rules)]
        proved = sum(verdict.status == "proved" for verdict, _ in right)
        written = sum(bool(v.proof and al.verify(v.proof.text)) for v, _ in right)
        refuted = sum(not v and breaks(rule, v.counterexample.inputs) for rule, v, _ in wrong)
        seconds = sorted(each[-1] for each in right + wrong)
        times = f"{seconds[len(seconds) // 2]:.2f}, {seconds[-1]:.1f}"
        yield name, f"{proved} of {len(right)}", written, f"{refuted} of {len(wrong)}", times
