"""The predictions and drills of lesson 5."""

from __future__ import annotations

from affine_lessons.course import NumberQuestion, Question, Right

which_parallel = Question(
    "Spot the parallel loop",
    "`i` runs from 0 to 9. With which body is the loop parallel?",
    {
        "`A[0] = i`": "Every trip writes cell 0, so the trip that runs last decides what it holds.",
        "`A[i] = A[i + 1]`": "Trip 0 reads cell 1, and trip 1 overwrites it. If trip 1 goes first, "
        "trip 0 reads the new value.",
        "`A[i] = A[i + 10]`": Right(
            "It reads cells 10 to 19, which nobody writes. Each of cells 0 to 9 has one writer."
        ),
        "`A[i] = A[9 - i]`": "Trip 0 writes cell 0, and trip 9 reads it.",
    },
    hints=["For each body, list the cells that trips 0, 1 and 9 read and write."],
)

as_written = Question(
    "The role of a difference",
    "Inside `affine.for %i`, a program has `%k = arith.subi %i, %n`, where `%n` is an argument of "
    "the function. What is the role of `%k`?",
    {
        "A symbol": "A symbol is fixed while the loops run, and `%k` changes with `%i`.",
        "A dim": "It does change in a regular way. But which ops does the table allow for a dim?",
        "Neither": Right(
            "Roles go by the op, and not by what you can see that it means. The same difference "
            "written as an `affine.apply` is a dim. Respelling it so is the job of raising."
        ),
    },
)

can_raise = Question(
    "Which subscript can be raised",
    "A loop over `i` stores to `A[...]`. `n` is an argument, and `T` is an array. Which subscript "
    "can go into an affine map?",
    {
        "`i * (n + 1)`": Right(
            "It multiplies a dim by a symbol, which a map may do. It is the example "
            "“rows of a flat array” below."
        ),
        "`i * i`": "Both factors are dims. One factor of a product must be free of dims.",
        "`T[i]`": "It is loaded inside the loop, so it may be anything on each trip.",
    },
)

trips = NumberQuestion(
    "Rebuild a counter",
    "A loop runs from 5 to 30 in steps of 4. What is its counter on trip number 3?",
    17,
    why="It is `5 + 3 * 4`. Trips 0 to 3 have the counters 5, 9, 13 and 17.",
    mistakes={13: "Trips are numbered from 0.", 12: "The counter starts at 5, not at 0."},
)

branch = Question(
    "A test as an `affine_set`",
    "Which of these says the same as `i < n`, for whole numbers?",
    {
        "`n - i >= 0`": "That also holds at `i = 5`, `n = 5`, where `i < n` does not.",
        "`i - n - 1 >= 0`": "That says `i > n`.",
        "`n - i + 1 >= 0`": "That says `i <= n + 1`.",
        "`n - i - 1 >= 0`": Right("Between whole numbers, less means at least 1 less."),
    },
)

gain = Question(
    "What the compiler finds in the raised loop",
    "Suppose that we raise the other loop of the opening, `A[2*i] += A[2*i - 2]`, and give it to "
    "the same pass. What should the pass do?",
    {
        "Make it parallel, since it is now affine": "Affine means that the question can be "
        "answered, not that the answer is yes. You saw this loop go wrong with two workers.",
        "Leave it, since the equation for a shared cell has a solution": Right(
            "`2*i == 2*k - 2` holds whenever `k` is `i + 1`: each trip reads what the one before "
            "it wrote."
        ),
        "Leave it, since it cannot be raised": "`2*i - 2` is as affine as `2*i - 1`.",
    },
)
