name: betaalign_alignbatch
description: Align a folder of families in one task, which succeeds even if some families are bad
keywords:
  - alignment
  - msa
  - batch
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - families:
        type: directory
        description: One sequence file for each family, and optionally a subfolder trees with STEM.nwk for each
    - model:
        type: file
        description: A trained model, or [] for the shipped ones. With ext.esm, the folder of ESM-2 for protein-esm, or a list of a model and that folder
output:
  results:
    - - meta:
          type: map
          description: The first input's map
      - "*.results":
          type: directory
          description: >-
            Holds alignments/STEM.aln, confidence/STEM.tsv, and messages.txt with a line for each bad family.
            With ext.report, also reports/STEM.html and reports/index.html; with --min-confidence, columns/STEM.columns.tsv;
            with --adjust-direction, reversed/STEM.reversed.txt
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
