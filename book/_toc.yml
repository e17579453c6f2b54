format: jb-book
root: index
parts:
  - caption: Lessons
    chapters:
      - glob: notebooks/0*
      - file: engine
  - caption: Reference
    chapters:
      - glob: reference/*
      - file: source
