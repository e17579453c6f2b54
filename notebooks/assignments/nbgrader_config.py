"""Settings for nbgrader. Run its commands from this folder."""

from affine_lessons.classroom.plugins import configure

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "affine-lessons"

# The limits on one cell. Seconds are those spent computing or asleep, not waiting for a processor.
c.RunApart.answer_seconds = 10
c.RunApart.check_seconds = 60
c.RunApart.megabytes = 500

configure(c)
