# shellcheck shell=bash
# Sourced from the root of the tree. It makes an environment with Spark and the Arrow libraries outside the tree,
# installs the wheel in it, and puts it first on PATH.
environment=${XDG_CACHE_HOME:-$HOME/.cache}/kreel/fleet
if [[ ! -x $environment/bin/spark-class ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "dev: this needs micromamba, which installs Spark and pyarrow from conda-forge" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$environment" --override-channels --channel conda-forge \
    python=3.12 pip pyspark openjdk=17 pyarrow pandas polars duckdb
fi
export PATH=$environment/bin:$PATH JAVA_HOME=$environment/lib/jvm PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH=$PWD/tests/python:$PWD/tests/fleet
pip install --quiet --root-user-action ignore --no-index --no-deps --force-reinstall build/packages/kreel-*.whl
