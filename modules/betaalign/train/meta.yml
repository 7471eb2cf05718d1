name: betaalign_train
description: Train a model on true alignments
keywords:
  - training
  - model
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
    - alignments:
        type: directory
        description: One folder of true alignments, or a list of folders with no file name in common
  - - meta2:
        type: map
        description: Not used
    - model:
        type: file
        description: The model to start from, or [] for the shipped model of the data's alphabet
output:
  model:
    - - meta:
          type: map
          description: The first input's map
      - "*.safetensors":
          type: file
          description: The trained model
  log:
    - - meta:
          type: map
          description: The first input's map
      - "*.log.tsv":
          type: file
          description: The loss during training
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
