title: Affine lessons
author: The affine-lessons contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, live]

repository:
  url: "" # Where the project is published. The pages that need the address take it from here.

execute:
  execute_notebooks: force
  run_in_temp: true
  timeout: 300
  stderr_output: error

sphinx:
  local_extensions:
    lessons: _ext
    mathml: _ext
    site_links: _ext
    slides: _ext
    source: _ext
  config:
    # Jupyter Book's own list, without sphinx_thebe, which puts a script error on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.doctest
      - lessons
      - mathml
      - site_links
      - slides
      - source
    autodoc_member_order: bysource
    # Where a block has prompts, only the commands are copied.
    copybutton_prompt_is_regexp: true
    copybutton_prompt_text: '\$ |>>> |\.\.\.(?: |$)'
    copybutton_line_continuation_character: "\\"
    default_role: code
    html_math_renderer: mathml
    myst_heading_anchors: 3
    nb_execution_show_tb: true
    nb_merge_streams: true
    templates_path: [_templates]
