name: betaalign_fairseqalign
description: Align a folder of families with an imported transformer
keywords:
  - fairseq
  - transformer
  - alignment
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - families:
        type: directory
        description: A file for each family
    - model:
        type: file
        description: From BETAALIGN_FAIRSEQIMPORT
    - decoding:
        type: string
        description: constrained or free
output:
  alignments:
    - - meta:
          type: map
          description: The input's map
      - "${prefix}":
          type: directory
          description: STEM.aln for each family that got a valid alignment
  messages:
    - - meta:
          type: map
          description: The input's map
      - "*.messages.txt":
          type: file
          description: Warnings, each family that failed, and the coverage of free decoding
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  summary:
    - - meta:
          type: map
          description: The input's map
      - "*.summary.tsv":
          type: file
          description: A row for each family, failed or not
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
