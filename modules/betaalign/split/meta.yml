name: betaalign_split
description: Cut one large family into parts that can be aligned as separate tasks
keywords:
  - alignment
  - msa
  - split
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - fasta:
        type: file
        description: Nucleotide or protein sequences, plain or compressed
    - tree:
        type: file
        description: A guide tree in Newick, or []
    - model:
        type: file
        description: A trained model, or [] for the shipped ones. With ext.esm, the folder of ESM-2 for protein-esm, or a list of a model and that folder
output:
  job:
    - - meta:
          type: map
          description: The first input's map
      - "*.job":
          type: directory
          description: Holds part-N.fa and the plan. With ext.allow_bad_input, a bad family gives none, and the task succeeds
  messages:
    - - meta:
          type: map
          description: The first input's map
      - "messages.txt":
          type: file
          description: Warnings, or why the family is bad
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  reversed:
    - - meta:
          type: map
          description: The first input's map
      - "*.reversed.txt":
          type: file
          description: With --adjust-direction, the headers of the records that were turned
  summary:
    - - meta:
          type: map
          description: The first input's map
      - "summary.tsv":
          type: file
          description: The family's row of --summary, with its warnings or the cause of its failure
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
