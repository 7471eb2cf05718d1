name: betaalign_score
description: Score alignments against references
keywords:
  - alignment
  - evaluation
  - benchmark
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - test:
        type: file
        description: An alignment, or a folder of them
    - reference:
        type: file
        description: Its reference, or a folder of references with the same stems
output:
  scores:
    - - meta:
          type: map
          description: The first input's map
      - "*.score.json":
          type: file
          description: Column, sum-of-pairs and total-column scores; with --features, the bias in gap statistics too
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  messages:
    - - meta:
          type: map
          description: The first input's map
      - messages.txt:
          type: file
          description: Warnings, or why nothing was scored. With ext.allow_bad_input, the task then succeeds without scores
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
