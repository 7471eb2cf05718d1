#!/bin/sh
# Install BetaAlign into /opt/betaalign on a bare Debian, as root: install.sh align|train
# Or, with micromamba at hand, fairseq into /opt/fairseq: install.sh fairseq
set -eu

case ${1:-} in
    align) extras= ;;
    train) extras='[esm,train,transformer]' ;;
    fairseq) ;;
    *) echo "usage: $0 align|train|fairseq" >&2; exit 2 ;;
esac

# pip builds inside the source tree, which may be read-only.
source=$(mktemp -d)
cp -R "$(dirname "$0")/../." "$source"

export DEBIAN_FRONTEND=noninteractive
apt-get update
# Nextflow measures its tasks with ps, from procps.
apt-get install --yes --no-install-recommends ca-certificates procps

if [ "$1" = fairseq ]; then
    "$source/scripts/setup-fairseq" /opt/fairseq
    micromamba clean --all --force-pkgs-dirs --yes
    cp "$source/bin/betaalign-fairseq-train" /usr/local/bin/
    ln -s /opt/fairseq/bin/fairseq-* /usr/local/bin/
    fairseq-train --help >/dev/null
else
    apt-get install --yes --no-install-recommends libstdc++6 python3 g++ python3-dev python3-venv
    python3 -m venv /opt/betaalign
    /opt/betaalign/bin/pip install --no-cache-dir "$source$extras"
    /opt/betaalign/bin/pip uninstall --yes pip
    ln -s /opt/betaalign/bin/betaalign* /usr/local/bin/
    apt-get purge --yes --auto-remove g++ python3-dev python3-venv
    betaalign --version
fi

apt-get clean
rm -rf "$source" /var/lib/apt/lists/*

useradd --create-home --uid 1000 betaalign
