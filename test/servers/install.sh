#!/usr/bin/env bash
# Installs llama.cpp, Ollama and Python's openai from conda-forge into .servers, for `npm run test:servers`.
# It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."

install() {
  [ -x ".servers/$1/bin/$1" ] ||
    micromamba create --yes --quiet --prefix "$PWD/.servers/$1" --override-channels -c conda-forge "$2"
}
install llama-server 'llama.cpp=9222=cpu*'
install ollama 'ollama=0.24.0=cpu*'
install python 'openai=2.29.0'
