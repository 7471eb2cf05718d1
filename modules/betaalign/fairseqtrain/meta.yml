name: betaalign_fairseqtrain
description: Train the paper's transformer with fairseq, through a chain of datasets
keywords:
  - fairseq
  - transformer
  - alignment
tools:
  - fairseq:
      description: A toolkit for sequence-to-sequence learning
      homepage: https://github.com/facebookresearch/fairseq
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
  versions_fairseq: &version
    - - ${task.process}:
          type: string
          description: The name of the process
      - fairseq:
          type: string
          description: The name of the tool
      - "sed -n 's/^ *fairseq: //p' versions.yml":
          type: eval
          description: Its version
topics:
  versions: *version
authors:
  - The BetaAlign developers
