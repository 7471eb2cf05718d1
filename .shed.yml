name: betaalign
# The Tool Shed needs an owner too. None is set, because the tools are unpublished: pass --owner to planemo.
description: Learned multiple sequence alignment with column confidence
long_description: |
  BetaAlign aligns DNA, RNA and protein sequences with a neural network trained on simulated evolution.
  Further tools add sequences to a reference, merge and refine alignments,
  simulate families with known alignments, score alignments, and train a model for a clade of one's own.
  The betaalign program must be on the PATH of the jobs.
type: unrestricted
categories:
  - Sequence Analysis
  - Phylogenetics
include:
  - galaxy_tool.xml
  - galaxy/*.xml
  - source: galaxy/tool_data_table_conf.xml.sample
    strip_components: 1
  - source: galaxy/tool-data/*.loc.sample
    strip_components: 1
  - test-data/galaxy/*
  - test-data/guide/*.fasta
  - test-data/references/protein-*.fa
