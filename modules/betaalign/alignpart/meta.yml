name: betaalign_alignpart
description: Align one part of a split family, with the options of the split
keywords:
  - alignment
  - msa
  - part
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map with an id
    - job:
        type: directory
        description: The folder from BETAALIGN_SPLIT. With ext.esm, a list of it and the folder of ESM-2
    - number:
        type: integer
        description: Which part, counted from 1
output:
  aligned:
    - - meta:
          type: map
          description: The first input's map
      - "aligned/part-*":
          type: file
          description: The part's alignment and its confidences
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
