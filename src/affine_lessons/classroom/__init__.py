"""From hand-ins to marks. Only this folder imports nbgrader, and it holds no answer."""
