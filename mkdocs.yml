site_name: omicport
site_description: OmicSelector's inv-olbp and attractor metagenes, in Python
theme: readthedocs
nav:
  - Overview: index.md
  - Porting from R: porting-from-r.md
  - Porting from cafr: porting-from-cafr.md
  - Porting from MATLAB: porting-from-matlab.md
  - Finding attractors: attractors.md
  - Interpreting attractors: interpreting.md
  - Single cells: single-cells.md
  - Validating a model: validation.md
  - Files: files.md
  - Saved files: saved-files.md
  - Commands: commands.md
  - Parity: parity.md
  - Performance: performance.md
  - API reference: api.md
  - Contributing: contributing.md
validation:
  anchors: warn
  omitted_files: warn
exclude_docs: "*.py"
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
