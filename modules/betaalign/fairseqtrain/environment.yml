# fairseq does not run on Python 3.11, which BetaAlign needs, so it has an environment of its own.
channels:
  - conda-forge
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10
