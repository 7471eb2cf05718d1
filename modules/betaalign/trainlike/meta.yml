name: betaalign_trainlike
description: Estimate a scenario from unaligned families, and adapt a model to it
keywords:
  - training
  - model
  - adaptation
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
        description: One sequence file for each family, all of one alphabet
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
          description: The adapted model, or the starting weights if there was no clear gain
  log:
    - - meta:
          type: map
          description: The first input's map
      - "*.log.tsv":
          type: file
          description: The loss during training
  scenario:
    - - meta:
          type: map
          description: The first input's map
      - "*.scenario.toml":
          type: file
          description: The estimated scenario
  messages:
    - - meta:
          type: map
          description: The first input's map
      - "messages.txt":
          type: file
          description: The column error before and after training, as a warning if there was no clear gain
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
