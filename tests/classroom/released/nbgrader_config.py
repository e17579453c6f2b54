"""Settings for nbgrader. Run its commands from this folder."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "affine-lessons"

# An answer cell holds what the student starts from, then the model answer. Only that is cut out.
c.ClearSolutions.code_stub = {"python": ""}

# A student who deletes a test cell is still graded on it.
c.OverwriteCells.add_missing_cells = True


def seconds_for(cell):
    """A student's own cell is interrupted soon. Ours get time to stop a loop and say so."""
    return 120 if cell.metadata.get("nbgrader", {}).get("locked") else 10


c.Execute.timeout_func = seconds_for
# An endless loop that prints leaves a backlog of output, which is no reason to give up.
c.Execute.iopub_timeout = 120
# In a notebook, exit() would end the kernel, and with it the grading of every later task.
c.Execute.extra_arguments = ["--IPKernelApp.exec_lines=from sys import exit, exit as quit"]
