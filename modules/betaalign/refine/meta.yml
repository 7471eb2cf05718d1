name: betaalign_refine
description: Improve an alignment, or with --keep-columns only give it confidences
keywords:
  - alignment
  - msa
  - refinement
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - alignment:
        type: file
        description: An alignment, from any aligner
  - compress:
      type: boolean
      description: Whether to gzip the alignment
output:
  alignment:
    - - meta:
          type: map
          description: The first input's map
      - "*.aln{.gz,}":
          type: file
          description: The alignment, in FASTA
  confidence:
    - - meta:
          type: map
          description: The first input's map
      - "*.confidence.tsv":
          type: file
          description: The confidence of each column
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  report:
    - - meta:
          type: map
          description: The first input's map
      - "*.html":
          type: file
          description: With ext.report, a web page on the alignment and its uncertainty
  columns:
    - - meta:
          type: map
          description: The first input's map
      - "*.columns.tsv":
          type: file
          description: With --min-confidence, the former number of each kept column
  scores:
    - - meta:
          type: map
          description: The first input's map
      - "*.scores.tsv":
          type: file
          description: With ext.scores, whether each sequence is related to the others
  residues:
    - - meta:
          type: map
          description: The first input's map
      - "*.residues.tsv":
          type: file
          description: With ext.residue_confidence, the confidence of each residue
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
