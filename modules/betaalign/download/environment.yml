channels:
  - conda-forge
dependencies:
  - python=3.11
  - cxx-compiler
  - pytorch>=2.9
  - transformers>=5.0
  - pip
  - pip:
      # BetaAlign is in no channel, so it is built from the clone that holds this file.
      - ../../..
