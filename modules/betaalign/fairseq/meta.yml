name: betaalign_fairseq
description: Export a scenario's families as text for fairseq, or import its checkpoint as a model file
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
    - source:
        type: file
        description: To export, a scenario in TOML; to import, a folder with checkpoint.pt and its dictionaries
    - action:
        type: string
        description: The command of betaalign fairseq
        enum: [export, import]
    - options:
        type: list
        description: More words for the command, such as ['--count', 1000]
output:
  result:
    - - meta:
          type: map
          description: The input's map
      - "${prefix}":
          type: file
          description: The folder of text files and dictionaries, or the model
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
