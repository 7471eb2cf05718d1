name: betaalign_fairseqimport
description: Turn a fairseq checkpoint into a model file
keywords:
  - fairseq
  - transformer
  - alignment
tools:
  - betaalign:
      description: A learned multiple sequence aligner with calibrated column confidence
      licence: ["MIT"]
input:
  - - meta:
        type: map
        description: A map whose id names the output, unless ext.prefix is set
    - checkpoint:
        type: directory
        description: A folder with checkpoint.pt and its dictionaries
output:
  model:
    - - meta:
          type: map
          description: The input's map
      - "*.safetensors":
          type: file
          description: The model
  versions:
    - versions.yml:
        type: file
        description: The version of BetaAlign
