name: betaalign_alignbatch
description: Align a folder of families in one task, which succeeds even if some families are bad. With ext.command, add or refine them instead
keywords:
  - alignment
  - msa
  - batch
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
        description: >-
          One sequence file for each family, and optionally a subfolder trees with STEM.nwk for each.
          To add them, add/reference is one reference for all, or a folder with one for each stem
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
            Holds alignments/STEM.aln, confidence/STEM.tsv, scores/STEM.scores.tsv, summary.tsv with a row for each family,
            and messages.txt with a line for each bad one.
            With ext.report, also reports/STEM.html and reports/index.html; with --min-confidence, columns/STEM.columns.tsv;
            with --adjust-direction, reversed/STEM.reversed.txt; with ext.residue_confidence, residues/STEM.residues.tsv;
            after adding, insertions/STEM.insertions.tsv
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
