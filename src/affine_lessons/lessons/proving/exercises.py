"""The levels and questions of lesson 0c, on proving, in their order."""

from affine_lessons.course import Progress
from affine_lessons.lessons.proving.equations import (
    less_than_a_block,
    mod_twice,
    odd_plus_odd,
    plus_eight,
    pull_out,
    regrouping,
    rows_apart,
    two_remainders,
    wrong_line,
)
from affine_lessons.lessons.proving.inequalities import (
    at_most_two,
    by_three,
    divide_twice,
    enough_boxes,
    first_multiple,
    in_the_picture,
    keeps_order,
    middle_digit,
    min_inside,
    mod_early,
    one_short,
    round_by_adding,
    row_exists,
    smaller_quotient,
)
from affine_lessons.lessons.proving.unseen import one_more

progress = Progress(
    odd_plus_odd,
    two_remainders,
    less_than_a_block,
    regrouping,
    plus_eight,
    pull_out,
    wrong_line,
    mod_twice,
    rows_apart,
    at_most_two,
    in_the_picture,
    row_exists,
    keeps_order,
    divide_twice,
    round_by_adding,
    enough_boxes,
    one_short,
    smaller_quotient,
    first_multiple,
    by_three,
    one_more,
    mod_early,
    middle_digit,
    min_inside,
)
