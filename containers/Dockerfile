# Build from the top of the clone. The last stage, which aligns, is the default.
FROM debian:bookworm-slim AS base
LABEL org.opencontainers.image.title="BetaAlign" org.opencontainers.image.licenses="MIT"
# PyTorch asks for the name of the user, and an id given with --user has none.
ENV LANG=C.UTF-8 USER=betaalign
RUN install --directory --owner 1000 --group 1000 /data
WORKDIR /data
# No ENTRYPOINT, as workflow engines start a shell of their own.
CMD ["betaalign", "--help"]

FROM mambaorg/micromamba:2.3.2 AS micromamba

FROM base AS fairseq
# A version such as 12.9 picks PyTorch's CUDA build, although no GPU is seen while building.
ARG CONDA_OVERRIDE_CUDA=
RUN --mount=target=/source --mount=from=micromamba,source=/bin/micromamba,target=/usr/local/bin/micromamba \
    /source/containers/install.sh fairseq
CMD ["betaalign-fairseq-train", "--help"]
USER 1000

FROM base AS train
RUN --mount=target=/source /source/containers/install.sh train
USER 1000

FROM base AS align
RUN --mount=target=/source /source/containers/install.sh align
USER 1000
