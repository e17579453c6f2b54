"""The predictions, drills and proofs of lesson 8."""

from affine_lessons.course import NumberQuestion, ProofExercise, Question, Right
from affine_lessons.lessons.proving.theorems import EARLIER

where_it_fires = Question(
    "Read a small pattern",
    "On which of these does `CancelAdd` fire?",
    {
        "`(a + b) - a`": "That equals `b`, but the pattern compares only the sum's right operand.",
        "`b - (a + b)`": "It looks for the sum in `op.getLhs()`, the left operand.",
        "`(a + b*c) - c`": "The sum's right operand is the value `b*c`, which is not `c`.",
        "`(a*c + b) - b`": Right(
            "The sum's left operand may be any value. A pattern matches a shape, not a meaning: "
            "it misses `(a + b) - a`, and that is no fault."
        ),
    },
)

remainder = NumberQuestion(
    "Take a remainder in C++",
    "What is `-7 % 4` in C++?",
    -3,
    why="`-7 / 4` is -1, and `-7 == 4*(-1) + (-3)`.",
    mistakes={
        1: "That is Python's answer. C++ rounds the quotient towards zero, to -1.",
        -1: "That is the quotient, `-7 / 4`. What is left over?",
        3: "Check it against `a == b*q + r`, with `q` equal to -1.",
    },
)

own_record = ProofExercise(
    "own_record",
    title="Prove that the byte is in record `x`",
    moves=["divide", "quotient"],
    reach="short",
    using=EARLIER,
    hints=["Which is the quotient, and which the remainder? The `given` line bounds one of them."],
    solution="""
        given 0 <= offset < size
        claim (x*size + offset) floordiv size == x
        1. x*size + offset == size*x + offset     by algebra
        2. (x*size + offset) floordiv size == x   by quotient from 1
    """,
    why="This is the step that a negative offset breaks.",
)

whole_rule = ProofExercise(
    "whole_rule",
    title="Prove the mended pattern",
    moves=["divide", "quotient", "multiply"],
    using=[own_record, *EARLIER],
    hints=[
        "Follow the worked proof, with `size` for 4 and `count` for its other 4.",
        "After `let q, r = divide(x, count)`, the remainder is `r*size + offset`. "
        "It holds a product, so bound that first.",
        "`0 <= r*size <= (count - 1)*size` is one line, by `multiply`.",
    ],
    solution="""
        given 0 <= offset < size, count >= 1, block == count*size
        claim (x*size + offset) floordiv block == x floordiv count
        let q, r = divide(x, count)
        1. x*size + offset == block*q + (r*size + offset)    by algebra
        2. 0 <= r*size <= (count - 1)*size                   by multiply
        3. (x*size + offset) floordiv block == q             by quotient from 1, 2
    """,
)

weak_test = Question(
    "Judge the author's test",
    "Someone breaks the pattern, so that it never fires. What does the author's test do?",
    {
        "It fails, since there is no `arith.constant 4`": "Look at the input: `size` is 4 too.",
        "It passes": Right(
            "The input already has a constant 4, and then a division. "
            "So the test cannot tell the pattern from no pattern."
        ),
        "It fails, since the output has ops that no line mentions": "A `CHECK` skips whatever "
        "stands before its match.",
    },
)

which_tool = Question(
    "Choose a tool",
    "The author wants the pattern to fire also when `offset` is no constant, but the counter of "
    "a loop from 0 to `size`. What should the guard use?",
    {
        "`getConstantIntValue`, as now": "It gives nothing for a value that is not a constant.",
        "`scf.forall`": "That is a kind of loop. The guard needs a fact about a value.",
        "ValueBounds, and fire unless it proves `offset >= size`": "Then it fires whenever "
        "nothing can be proved. And it would let a negative offset in again.",
        "ValueBounds, and fire only if it proves `0 <= offset < size`": Right(
            "Not proved is not the same as false, so the pattern must decline when in doubt."
        ),
    },
)
