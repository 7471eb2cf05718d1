channels:
  - conda-forge
dependencies:
  - cxx-compiler=2.0
  - python=3.11
  - pip=26.2
  - pip:
      # BetaAlign is in no channel, so it is built from the clone that holds this file, and never sought by name.
      # nf-core's schema wants == in each entry, which a path can have only in a marker.
      - ../../.. ; python_version == "3.11"
