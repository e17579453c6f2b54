"""The predictions and drills of lesson 7."""

from affine_lessons.course import NumberQuestion, Question, Right

other_slope = Question(
    "Predict another swap",
    "Change the body to `A[i][j] = A[i - 1][j - 1]`, with `j` from 1 to 11, so that the stripes "
    "slope the other way. Do the two orders give the same picture?",
    {
        "No: each trip reads what another trip wrote, so the order matters": "It matters only "
        "that the writer runs before the reader. Which column is the writer in?",
        "Yes": Right(
            "The cell that is read is in an earlier row and also in an earlier column. "
            "So it is ready in either order."
        ),
        "Only if the picture is square": "The size plays no part. Take one trip, and ask whether "
        "the cell that it reads has been written yet, in each order.",
    },
)

reading_ahead = Question(
    "Find a distance",
    "The body is `A[i][j] = A[i + 1][j - 2]`, run by rows. What is the distance of its dependence?",
    {
        "`(-1, 2)`": "That goes from the writer to the reader. An arrow starts at the trip that "
        "runs first, and here that is the reader.",
        "There is none: no trip reads what an earlier trip wrote": "But a later trip overwrites "
        "the cell. If it ran first, the old value would be gone.",
        "`(1, -2)`": Right(
            "Trip (0, 2) reads `A[1][0]`, and later trip (1, 0) overwrites it. "
            "The direction is `(<, >)`."
        ),
        "`(1, 2)`": "Trip (0, 2) reads `A[1][0]`. Which trip writes that cell?",
    },
    hints=["Take trip (0, 2). Which cell does it read, and which trip writes that cell?"],
)

pairs = Question(
    "Judge an unrolling",
    "Which question does this rewrite fail, for some `n`?",
    {
        "in": "Each call gets a number from 0 to `n - 1`: the loop stops before `n - 1`, so "
        "`i + 1` is in range.",
        "once": Right(
            "For an even `n` the pairs already cover everything, so `work(n - 1)` runs twice. "
            "The last call needs the guard `n % 2 == 1` as well."
        ),
        "all": "For an odd `n` the pairs miss the last trip, but the last line makes up for it.",
        "None: it is right": "It is right for `n = 5`. List the calls for `n = 4`.",
    },
    hints=["List the calls for `n = 4` and for `n = 5`."],
)

tile_rule = Question(
    "Find the rule for tiling",
    "Which nests of two loops may be tiled, whatever the size of the tiles?",
    {
        "All of them, since the trips in a tile keep their order": "They do, but an arrow may "
        "cross from one tile into another. Try the first body with tiles of 2.",
        "Only those with no dependence": "That is safe, but it turns down too much. "
        "Try `A[i - 1][j - 1]` with each size.",
        "Those with no `>` in any direction": Right(
            "An arrow that points neither up nor left ends in its own tile, or in one that is "
            "further down or further right. Those all run later."
        ),
        "Those with no `<` for the inner counter": "An arrow that points right ends in its own "
        "tile or in a later one. Try `A[i][j - 1]`.",
    },
)

last_writer = Question(
    "Follow a value through the sweeps",
    "Name each trip `(t, i)`. Trip (2, 3) reads `A[2]`. Which trip wrote the value that it finds?",
    {
        "(2, 2)": Right("The sweep works in place, so the left neighbour is already new."),
        "(1, 2)": "That trip did write `A[2]`, but another has overwritten it since.",
        "(1, 3)": "Trip `(t, i)` writes `A[i]`, so that one wrote `A[3]`.",
        "None: it is the value that the rod began with": "Each sweep writes cells 1 to 6.",
    },
)

skew = NumberQuestion(
    "Skew a nest",
    "A nest over `(t, i)` has the distances `(0, 1)`, `(1, -1)` and `(2, -5)`. Its inner counter "
    "is replaced by `p = i + k*t`. What is the least whole `k` after which it may be tiled?",
    3,
    why="The distances become `(0, 1)`, `(1, 2)` and `(2, 1)`, with nothing negative.",
    mistakes={
        1: "That mends `(1, -1)`. What becomes of `(2, -5)`?",
        2: "`(2, -5)` becomes `(2, -1)`, which still points left.",
        5: "That works, but less will do: `t` grows by 2 along that arrow.",
    },
    hints=["A distance `(a, b)` becomes `(a, b + k*a)`."],
)
