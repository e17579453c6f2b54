format: jb-book
root: index
parts:
  - caption: Lessons
    chapters:
      - glob: notebooks/0*
      - file: miscompiles
      - file: engine
  - caption: Practice
    chapters:
      - glob: notebooks/practice/*
  - caption: Reference
    chapters:
      - glob: reference/*
      - file: source
