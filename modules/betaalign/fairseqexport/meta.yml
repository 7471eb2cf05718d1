name: betaalign_fairseqexport
description: Simulate a scenario, and write it as text for fairseq
keywords:
  - fairseq
  - transformer
  - alignment
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - scenario:
        type: file
        description: A scenario in TOML
    - count:
        type: integer
        description: How many families to simulate
    - options:
        type: list
        description: More words for the command, such as ['--target', 'pairs']
output:
  data:
    - - meta:
          type: map
          description: The input's map
      - "${prefix}":
          type: directory
          description: The six text files and the dictionaries
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
