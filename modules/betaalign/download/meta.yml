name: betaalign_download
description: Fetch the weights of ESM-2 that the protein-esm model reads, from Hugging Face or its cache
keywords:
  - download
  - model
  - esm
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - meta:
      type: map
      description: A map with an id
output:
  weights:
    - - meta:
          type: map
          description: The first input's map
      - "esm2":
          type: directory
          description: The folder for --esm-dir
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
