# From the top of the clone: rattler-build build --recipe containers/conda
package:
  name: betaalign
  version: 0.3.0

source:
  path: ../..

build:
  number: 0
  script:
    - $PYTHON -m pip install --no-deps --no-build-isolation .
    # msasim is not on conda-forge and has no current source release, so its wheel is bundled.
    - env -u PIP_NO_INDEX $PYTHON -m pip install --no-deps msasim==26.8.1

requirements:
  build:
    - ${{ compiler('cxx') }}
  host:
    - python 3.11.*
    - pip
    - pybind11 >=2.12
    - setuptools >=77
  run:
    - python
    - biopython >=1.85
    - jinja2 >=3.1
    - numpy >=2.0
    - pydantic >=2.7
    - safetensors >=0.5
    - tqdm >=4.66
    - typer >=0.19.2,<0.29
    - xopen >=2.1
  run_constraints:
    - pytorch >=2.9

tests:
  - script:
      - betaalign simulate --scenario dna-short --count 2 -o simulated
      - betaalign align simulated/in -o aligned
      - betaalign score aligned simulated/ref

about:
  summary: A learned multiple sequence aligner with calibrated column confidence
  # The latter is msasim's, whose text is installed with its metadata.
  license: MIT AND AFL-3.0
  license_file: LICENSE
