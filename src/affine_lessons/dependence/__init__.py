"""May the trips of a loop run in any order, and may two loops be swapped?"""

from affine_lessons.dependence import conflicts
from affine_lessons.dependence.legality import Dependence, dependences, report
