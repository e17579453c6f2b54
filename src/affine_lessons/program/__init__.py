"""What a program means, and what is known at each point of it."""

from affine_lessons.program import memory
from affine_lessons.program.assumed import (
    Assumptions,
    advice_on,
    assumptions_for,
    conditions_for,
    listed,
    read_assumptions,
    still_meant,
    value_names,
)
from affine_lessons.program.counting import (
    CountingLoop,
    NotCounting,
    as_loop,
    define_hoisted,
    is_taken_not_to_wrap,
    match_counting_loop,
)
from affine_lessons.program.definitions import MOST_RESULTS, define, stated
from affine_lessons.program.enclosing import counts_as_signed, entering, trips_name
from affine_lessons.program.floats import FLOATS, float_function, rounded
from affine_lessons.program.gpu import gpu_name, gpu_range, size_above, without_bound
from affine_lessons.program.inputs import SMALL_BITS, index_inputs
from affine_lessons.program.interpreter import Outcome, Visit, find_function, run
from affine_lessons.program.loops import LOOPS, PARALLEL, Axis, Loop, Reduction, loop_of, reductions
from affine_lessons.program.machine import (
    Action,
    Frame,
    Machine,
    displayed,
    index_bits,
    observed,
    points,
)
from affine_lessons.program.memory import Buffer, Index, Poison, layout_of
from affine_lessons.program.operations import HANDLERS, prepare
from affine_lessons.program.poison import Poisoning, feeding
from affine_lessons.program.ranges import Spans, computed
from affine_lessons.program.refs import Ref, over_values, values_in
from affine_lessons.program.rows import (
    WITH_ROWS,
    Row,
    bits_of,
    divided,
    relation_of,
    row_of,
    values_of,
    word_of,
)
from affine_lessons.program.scope import Definition, Scope
from affine_lessons.program.sizes import SIZE_LIMIT, has_room, shape_of, size_of
from affine_lessons.program.walking import Analysis, visit
