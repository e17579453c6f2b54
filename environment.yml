# conda env create -f environment.yml && conda activate affine-lessons && affine-lessons lab
name: affine-lessons
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # pyproject.toml is the one list of what the course needs.
  - pip:
      - --editable .
