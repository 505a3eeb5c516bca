# shellcheck shell=bash
# Debian's packages of the libraries that jdump is built with.
# shellcheck disable=SC2034
libraries=(
  llvm-dev libdw-dev libboost-program-options-dev libfmt-dev rapidjson-dev libicu-dev
  libarchive-dev libzstd-dev liblz4-dev libbz2-dev nettle-dev libzydis-dev libre2-dev libpugixml-dev
)
