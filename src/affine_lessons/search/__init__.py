"""Searches that may fail, but cannot mislead. They come in three groups, each in reading order.

For a cheaper expression: terms, fractions, shortcuts, links, normal_form, spelling, reasons.
For a pass's questions: facts, glance, elimination, prover, examples, ranges, replay.
For written proofs: simplex, algebra, moves, matching, checking, feedback and verify check one;
samples, guesses, explore and find look for one; wording and writer write it out.
"""
