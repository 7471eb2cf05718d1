name: betaalign_simulate
description: Simulate families with their true alignments
keywords:
  - simulation
  - evolution
  - indel
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - scenario:
        type: file
        description: A scenario in TOML
    - start:
        type: integer
        description: The number of the first family, from 0
    - count:
        type: integer
        description: How many families to write
output:
  sequences:
    - - meta:
          type: map
          description: The first input's map
      - "*/in":
          type: directory
          description: The unaligned families
  references:
    - - meta:
          type: map
          description: The first input's map
      - "*/ref":
          type: directory
          description: Their true alignments, under the same names
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  versions_betaalign: &version
    - - ${task.process}:
          type: string
          description: The name of the process
      - betaalign:
          type: string
          description: The name of the tool
      - "sed -n 's/^ *betaalign: //p' versions.yml":
          type: eval
          description: Its version
topics:
  versions: *version
authors:
  - The BetaAlign developers
