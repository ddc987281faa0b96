# The manual as a site. `make docs` builds it into site/, and `make read` serves it.
site_name: pdlab
strict: true
use_directory_urls: false
hooks: [docs/site_hooks.py]
watch: [README.md]
exclude_docs: |
  *.py
  __pycache__/
  requirements.txt
  /search.js
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # It would come from another host.
  navigation_depth: 2
extra_css: [site.css, code.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false # Only the source is read, so pdlab needn't be installed.
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
              warn_missing_types: false
              warn_unknown_params: false # The fields of named tuples are unknown to it.
            docstring_section_style: list
            extensions: [docs/docstring_examples.py]
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            preload_modules: [pd_game, pd_lab, pd_people, bots, analysis]
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tasklist
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

nav:
  - pdlab: index.md
  - Tutorial: tutorial.md
  - Notebook: notebook.md
  - Glossary: glossary.md
  - Before the lab:
      - how-to/choose-a-design.md
      - how-to/run-other-games.md
      - how-to/people-and-algorithms.md
      - how-to/own-questions.md
      - how-to/state-a-study.md
      - how-to/plan-an-experiment.md
      - how-to/forecast-an-experiment.md
      - how-to/rehearse.md
  - In the lab:
      - how-to/run-a-lab-session.md
      - how-to/lab-day.md
      - how-to/lab-network.md
      - how-to/server.md
      - how-to/prolific.md
  - Analysis:
      - how-to/read-other-data.md
      - how-to/estimate-strategies.md
      - how-to/write-a-report.md
      - how-to/compare-players.md
      - how-to/run-regressions.md
      - how-to/predict-people.md
      - how-to/rebuild-a-paper.md
      - how-to/share-your-data.md
  - Computer players:
      - how-to/run-a-tournament.md
      - how-to/train-q-learners.md
      - how-to/train-pricing-algorithms.md
      - how-to/play-language-models.md
  - Extending pdlab:
      - how-to/add-a-step.md
      - how-to/add-a-player.md
      - how-to/add-a-model-of-people.md
      - architecture.md
  - Reference:
      - reference/config.md
      - reference/players.md
      - reference/games.md
      - reference/commands.md
      - reference/formats.md
      - reference/api.md
      - reference/q-learning.md
      - reference/q-learning-in-any-game.md
      - reference/language-models.md
  - Methods:
      - methods/sfem.md
      - methods/statistics.md
      - methods/regressions.md
      - methods/planning.md
      - methods/people.md
      - methods/best.md
      - methods/q-learning.md
      - methods/algorithmic-collusion.md
      - methods/act-r.md
      - methods/language-models.md
      - methods/speed.md
