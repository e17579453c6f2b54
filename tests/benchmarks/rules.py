"""How many true rules are proved, with a proof that replays, and how many false ones refuted."""

import time

import affine_lessons as al
from support.rules import breaks, false_rules, stated, true_rules


def judged(rule):
    start = time.process_time()
    verdict = al.check(stated(rule), proof=True)
    return verdict, time.process_time() - start


def table():
    rules = true_rules()
    right, wrong = list(map(judged, rules)), [(rule, *judged(rule)) for rule in false_rules(rules)]
    proved = sum(verdict.status == "proved" for verdict, _ in right)
    written = sum(bool(v.proof and al.verify(v.proof.text)) for v, _ in right)
    refuted = sum(not v and breaks(rule, v.counterexample.inputs) for rule, v, _ in wrong)
    seconds = sorted(each[-1] for each in right + wrong)
    yield "Stated rules", "Result"
    yield "True, and proved", f"{proved} of {len(right)}"
    yield "True, with a written proof that replays", f"{written} of {len(right)}"
    yield "False, and refuted by numbers that Python confirms", f"{refuted} of {len(wrong)}"
    yield (
        "CPU seconds a rule, median and most",
        f"{seconds[len(seconds) // 2]:.2f}, {seconds[-1]:.1f}",
    )
