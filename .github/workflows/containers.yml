name: Containers

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - name: Install Nextflow
        run: .ci/install-nextflow >> "$GITHUB_PATH"

      - name: Build the image for aligning
        run: docker build -f containers/Dockerfile -t betaalign.invalid/betaalign:0.3.0 .
      - name: Align in it
        run: |
          nextflow run main.nf -profile test,docker
          docker run --rm -i betaalign.invalid/betaalign:0.3.0 betaalign align - < test-data/example.fasta | grep -c '^>'

      - name: Build the image for training
        run: docker build -f containers/Dockerfile --target train -t betaalign.invalid/betaalign-train:0.3.0 .
      - name: Train in it
        run: |
          nextflow run main.nf -profile test,docker --scenario test-data/scenario.toml \
            --train_families 40 --test_families 5 --train_minutes 0.1
          cat results/training/scores.tsv

      - name: Build the image for fairseq
        run: docker build -f containers/Dockerfile --target fairseq -t betaalign.invalid/betaalign-fairseq:0.3.0 .
