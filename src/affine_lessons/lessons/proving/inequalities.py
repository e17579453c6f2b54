"""Part 2 of the practice on proving, with the other moves."""

from __future__ import annotations

from affine_lessons.lessons.proving.equations import level

at_most_two = level(
    "at_most_two",
    "Round",
    """
    given x <= 11
    claim x floordiv 4 <= 2
    let q, r = divide(x, 4)
    1. 4*q <= 11    by algebra
    2. q <= 2       by round from 1
    """,
    "Name the quotient `q`. How large can `4*q` be?",
    "`4*q <= 11` is algebra. Then round.",
    moves="divide quotient round",
)
in_the_picture = level(
    "in_the_picture",
    "Multiply",
    """
    given 0 <= row < height, 0 <= column < width
    claim row*width + column < height*width
    1. row <= height - 1                  by algebra
    2. row*width <= (height - 1)*width    by multiply from 1
    """,
    "Start from `row <= height - 1`, which is `row < height` for integers.",
    "Multiply both sides by `width`. Algebra then adds `column < width`.",
)
row_exists = level(
    "row_exists",
    "Cancel",
    """
    given x < n*height
    claim x floordiv n < height
    let q, r = divide(x, n)
    1. n*q < n*height    by algebra
    2. q < height        by cancel from 1
    """,
    "Name the quotient `q`. You want `q < height`, so aim for `n*q < n*height`.",
    moves="divide multiply cancel cases",
)
keeps_order = level(
    "keeps_order",
    "Division keeps order",
    """
    given x <= y
    claim x floordiv n <= y floordiv n
    let q, r = divide(x, n)
    let p, s = divide(y, n)
    1. n*q < n*(p + 1)    by algebra
    2. q < p + 1          by cancel from 1
    """,
    "Name both divisions. With quotients `q` and `p`, you want `q <= p`.",
    "Aim for `q < p + 1`, and so for `n*q < n*(p + 1)`.",
    "It holds because `n*q <= x <= y`, and `y` is less than `n*p + n`.",
    moves="divide multiply cancel cases",
)
divide_twice = level(
    "divide_twice",
    "Two divisions are one",
    """
    claim (x floordiv a) floordiv b == x floordiv (a*b)
    let q, r = divide(x, a)
    let p, s = divide(q, b)
    1. x == (a*b)*p + (a*s + r)    by algebra
    2. 0 <= a*s <= a*(b - 1)       by multiply
    3. x floordiv (a*b) == p       by quotient from 1, 2
    """,
    "Name the left side's divisions from the inside out: `x` by `a`, then that quotient by `b`.",
    "With `x == a*q + r` and `q == b*p + s`, you get `x == (a*b)*p + (a*s + r)`.",
    "`a*s + r` must be from 0 to `a*b - 1`. Multiply `0 <= s <= b - 1` by `a`.",
    why="Seconds to minutes, and minutes to hours, is seconds to hours.",
    reach="far",
)
round_by_adding = level(
    "round_by_adding",
    "Round up by adding",
    """
    claim x ceildiv n == (x + n - 1) floordiv n
    let q, r = divide(x + n - 1, n)
    1. x == n*q - (n - 1 - r)    by algebra
    2. x ceildiv n == q          by quotient from 1
    """,
    "Name the right side's division: `let q, r = divide(x + n - 1, n)`.",
    "Solve `x + n - 1 == n*q + r` for `x`, in the form `n*q - (...)`.",
)
enough_boxes = level(
    "enough_boxes",
    "A bound on a `ceildiv`",
    """
    given x <= n*m
    claim x ceildiv n <= m
    let c = x ceildiv n
    1. x <= n*c < x + n    by divide
    2. n*c < n*(m + 1)     by algebra from 1
    3. c < m + 1           by cancel from 2
    """,
    "Start with `let c = x ceildiv n`, and `x <= n*c < x + n    by divide`.",
    "As in `keeps_order`, aim for `c < m + 1`.",
)
one_short = level(
    "one_short",
    "Cases",
    """
    given n > 0
    claim 0 <= (x + y) floordiv n - x floordiv n - y floordiv n <= 1
    let q, r = divide(x, n)
    let p, s = divide(y, n)
    case r + s < n:
        1. x + y == n*(q + p) + (r + s)           by algebra
        2. (x + y) floordiv n == q + p            by quotient from 1
    case r + s >= n:
        3. x + y == n*(q + p + 1) + (r + s - n)   by algebra
        4. (x + y) floordiv n == q + p + 1        by quotient from 3
    5. q + p <= (x + y) floordiv n <= q + p + 1   by cases
    """,
    "Name both small divisions. The wrong proof needed `r + s < n`. Make that one case.",
    "In the other, `r + s >= n`, one more block fits, and `r + s - n` is left over.",
    why="So the broken timetable was never more than one hour out.",
    moves="divide quotient multiply cancel cases",
)
smaller_quotient = level(
    "smaller_quotient",
    "The smaller of two",
    """
    claim min(x, y) floordiv n <= y floordiv n
    1. min(x, y) <= y                          by min
    2. min(x, y) floordiv n <= y floordiv n    by keeps_order
    """,
    "First compare the two dividends, `by min`.",
    "You have proved that division keeps order. That theorem is called `keeps_order`.",
    moves="divide cancel min cases",
    reach="far",
)
first_multiple = level(
    "first_multiple",
    "Suppose not",
    """
    given x mod n == 0, x > 0
    claim x >= n
    let q, r = divide(x, n)
    suppose q <= 0:
        1. n*q <= 0         by multiply
        2. contradiction    by algebra from 1
    3. q >= 1               by contradiction
    4. n*q >= n             by multiply from 3
    """,
    "Name the division. The remainder is 0, so `x == n*q`. You would like `q >= 1`.",
    "Suppose `q <= 0`, and multiply by `n`. What does that say of `x`?",
    "Once you have `q >= 1`, multiply that by `n`.",
    moves="divide multiply cancel cases",
    reach="far",
)
by_three = level(
    "by_three",
    "Divide by 3 without dividing",
    """
    given 0 <= x < 100000
    claim (x*43691) floordiv 131072 == x floordiv 3
    let q, r = divide(x, 3)
    1. x*43691 == 131072*q + (q + 43691*r)    by algebra
    2. 0 <= q <= 33333                        by round
    3. (x*43691) floordiv 131072 == q         by quotient from 1, 2
    """,
    "Name `x` divided by 3. Note that `3 * 43691` is 131073.",
    "`x*43691 == 131072*q + (q + 43691*r)`. Is what is left over in range?",
    "`0 <= q <= 33333` follows by `round`, and `r` is at most 2.",
    why="The proof also shows why it fails later: as `q` grows, what is left over outgrows 131072.",
    moves="divide quotient round",
)
mod_early = level(
    "mod_early",
    "An early `mod`",
    """
    claim (x mod n + y) mod n == (x + y) mod n
    let q, r = divide(x, n)
    let p, s = divide(r + y, n)
    1. x + y == n*(q + p) + s    by algebra
    2. (x + y) mod n == s        by quotient from 1
    """,
    "Name the left side's two divisions, from the inside out.",
    "Write `x + y` as `n*(...)` plus the second remainder.",
)
middle_digit = level(
    "middle_digit",
    "A middle digit",
    """
    claim (x floordiv a) mod b == (x mod (a*b)) floordiv a
    let q, r = divide(x, a)
    let p, s = divide(q, b)
    1. x == (a*b)*p + (a*s + r)           by algebra
    2. 0 <= a*s <= a*(b - 1)              by multiply
    3. x mod (a*b) == a*s + r             by quotient from 1, 2
    4. (x mod (a*b)) floordiv a == s      by quotient from 3
    """,
    "It starts just as `divide_twice` did.",
    "Use `quotient` twice: first for `x mod (a*b)`, and then for that divided by `a`.",
    reach="far",
)
min_inside = level(
    "min_inside",
    "Practice: `min` and `ceildiv`",
    """
    claim min(x, n*m) ceildiv n == min(x ceildiv n, m)
    let c = x ceildiv n
    1. x <= n*c < x + n                by divide
    case x <= n*m:
        2. min(x, n*m) == x            by min
        3. c <= m                      by enough_boxes
        4. min(c, m) == c              by min
    case x > n*m:
        5. min(x, n*m) == n*m          by min
        6. min(x, n*m) ceildiv n == m  by quotient
        7. c > m                       by cancel from 1
        8. min(c, m) == m              by min
    9. min(x, n*m) ceildiv n == min(c, m)    by cases
    """,
    "Take cases on which of `x` and `n*m` is the smaller. In each, settle both minima `by min`.",
    "Name `c = x ceildiv n`. If `x <= n*m`, then `enough_boxes` gives `c <= m`.",
    "If `x > n*m`, then `n*c > n*m`, and you can cancel.",
    moves="divide quotient multiply cancel min cases",
    reach="far",
)
