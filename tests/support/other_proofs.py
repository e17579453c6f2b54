def rewritten(exercise, lines):
    """A proof exercise's statement, followed by these lines, which have `;` between them."""
    statement = [
        each for each in exercise.source.splitlines() if each.startswith(("given", "claim"))
    ]
    return "\n".join([*statement, *(line.strip() for line in lines.split(";"))])
