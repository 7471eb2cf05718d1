name: betaalign_fairseqtrain
description: Train the paper's transformer with fairseq, through a chain of datasets
keywords:
  - fairseq
  - transformer
  - alignment
tools:
  - fairseq:
      description: A toolkit for sequence-to-sequence learning
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - data:
        type: directory
        description: One folder from BETAALIGN_FAIRSEQEXPORT, or a list of them in the order of learning
    - updates:
        type: integer
        description: Updates on each dataset
    - preset:
        type: string
        description: original, alternative or small
    - options:
        type: list
        description: More words for fairseq-train
output:
  checkpoint:
    - - meta:
          type: map
          description: The input's map
      - "${prefix}":
          type: directory
          description: checkpoint.pt, its dictionaries and train.log
  versions:
    - versions.yml:
        type: file
        description: The version of fairseq
