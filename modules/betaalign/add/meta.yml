name: betaalign_add
description: Add sequences to a reference, whose columns stay as they are
keywords:
  - alignment
  - msa
  - reference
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
        description: The sequences to add, plain or compressed
  - - meta2:
        type: map
        description: Not used
    - reference:
        type: file
        description: An alignment or one sequence, in any format that BetaAlign reads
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
          description: The reference's rows, then the added ones, in FASTA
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
  reversed:
    - - meta:
          type: map
          description: The first input's map
      - "*.reversed.txt":
          type: file
          description: With --adjust-direction, the headers of the records that were turned
  scores:
    - - meta:
          type: map
          description: The first input's map
      - "*.scores.tsv":
          type: file
          description: With ext.scores, whether each added sequence is related to the reference
  residues:
    - - meta:
          type: map
          description: The first input's map
      - "*.residues.tsv":
          type: file
          description: With ext.residue_confidence, the confidence of each residue
  insertions:
    - - meta:
          type: map
          description: The first input's map
      - "*.insertions.tsv":
          type: file
          description: The added residues that lie outside the reference's columns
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
