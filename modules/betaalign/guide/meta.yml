name: betaalign_guide
description: Add sequences to a reference alignment with a model that is fitted to it, or only fit one for later
keywords:
  - alignment
  - reference
  - profile
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      doi: ""
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set. Its report_name, if any, heads the report
    - fasta:
        type: file
        description: The sequences to add, or [] to fit a model and no more
    - reference:
        type: file
        description: The alignment to add them to, or [] if a model is given
    - model:
        type: file
        description: A model that this module fitted, or [] if a reference is given
output:
  alignment:
    - - meta:
          type: map
          description: The input's map
      - "*.aln":
          type: file
          description: The reference's rows, then the added ones, in FASTA
  confidence:
    - - meta:
          type: map
          description: The input's map
      - "*.confidence.tsv":
          type: file
          description: The confidence of each column
  scores:
    - - meta:
          type: map
          description: The input's map
      - "*.scores.tsv":
          type: file
          description: Each added sequence's score and insertions
  model:
    - - meta:
          type: map
          description: The input's map
      - "*.safetensors":
          type: file
          description: The fitted model, if a reference was given
  messages:
    - - meta:
          type: map
          description: The input's map
      - messages.txt:
          type: file
          description: Warnings; with ext.allow_bad_input, also the error of a bad input
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
  insertions:
    - - meta:
          type: map
          description: The input's map
      - "*.insertions.tsv":
          type: file
          description: The added residues that lie outside the reference's columns
  residues:
    - - meta:
          type: map
          description: The input's map
      - "*.residues.tsv":
          type: file
          description: With ext.residue_confidence, the confidence of each residue
  report:
    - - meta:
          type: map
          description: The input's map
      - "*.html":
          type: file
          description: With ext.report, a web page on the alignment and its uncertainty
  columns:
    - - meta:
          type: map
          description: The input's map
      - "*.columns.tsv":
          type: file
          description: With --min-confidence, the former number of each kept column
  summary:
    - - meta:
          type: map
          description: The input's map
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
