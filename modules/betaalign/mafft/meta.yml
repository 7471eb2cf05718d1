name: betaalign_mafft
description: Stand in for nf-core's MAFFT_ALIGN, with MAFFT's options in ext.args
keywords:
  - alignment
  - msa
  - mafft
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
        description: The sequences to align, or the alignment to add to
  - - meta2:
        type: map
        description: Not used
    - add:
        type: file
        description: The file for MAFFT's --add, or []
  - - meta3:
        type: map
        description: Not used
    - addfragments:
        type: file
        description: The file for MAFFT's --addfragments, or []
  - - meta4:
        type: map
        description: Not used
    - addfull:
        type: file
        description: The file for MAFFT's --addfull, or []
  - - meta5:
        type: map
        description: Not used
    - addprofile:
        type: file
        description: The file for MAFFT's --addprofile, or []
  - - meta6:
        type: map
        description: Not used
    - addlong:
        type: file
        description: The file for MAFFT's --addlong, or []
  - compress:
      type: boolean
      description: Whether to gzip the alignment
output:
  fas:
    - - meta:
          type: map
          description: The first input's map
      - "*.fas{.gz,}":
          type: file
          description: The alignment, in FASTA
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
