#!/usr/bin/env bash
# Run Python on this checkout as it runs on 64-bit ARM Linux (under QEMU) or on Windows (under Wine).
#
#     tools/emulate.sh arm|windows FOLDER [arguments for Python]
#
# It needs Debian on x86-64, and micromamba. It installs QEMU or Wine if that is missing, and keeps
# everything else in FOLDER, which any checkout can use.
set -euo pipefail

system=$1
home=$(realpath -m "$2/$system")
shift 2
cd "$(dirname "$0")/.."

# Arguments: a program, and the Debian packages that provide it.
install_program() {
  if ! command -v "$1" >/dev/null; then
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if [ "$(id -u)" != 0 ]; then
      apt=(sudo "${apt[@]}")
    fi
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${@:2}"
  fi
}

# Arguments: conda's name for the platform, and any further packages.
install_python() {
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on the PATH. Install it, and try again." >&2
    exit 1
  fi
  rm -rf "$home/python" "$home/venv" "$home/wine" "$home/installed"
  CONDA_OVERRIDE_GLIBC=2.28 micromamba create --yes --quiet --root-prefix "$home/mamba" \
    --prefix "$home/python" --override-channels --channel conda-forge --platform "$1" \
    python=3.11 "${@:2}"
}

# Arguments: uv's name for the platform, and the folder for the packages. Unlike pip, uv chooses
# dependencies for a platform other than its own.
install_packages() {
  if ! cat pyproject.toml constraints.txt | cmp -s - "$home/installed"; then
    "${PYTHON:-python3}" -m venv "$home/uv"
    "$home/uv/bin/pip" install --quiet uv
    "$home/uv/bin/uv" pip install --quiet --python "$home/uv/bin/python" --python-version 3.11 \
      --python-platform "$1" --target "$2" --only-binary :all: \
      --requirements pyproject.toml --extra dev --constraints constraints.txt
    cat pyproject.toml constraints.txt >"$home/installed"
  fi
}

run_arm() {
  install_program qemu-aarch64 qemu-user
  local python=$home/python/bin/python-arm
  if [ ! -x "$python" ]; then
    install_python linux-aarch64 sysroot_linux-aarch64=2.28 libstdcxx
    # -0 makes this script sys.executable, so that workers are emulated too.
    cat >"$python" <<'END'
#!/bin/sh
prefix=$(dirname "$(dirname "$0")")
exec qemu-aarch64 -cpu neoverse-n1 -L "$prefix/aarch64-conda-linux-gnu/sysroot" -0 "$0" \
  "$prefix/bin/python3.11" "$@"
END
    chmod +x "$python"
  fi
  install_packages aarch64-manylinux_2_28 "$home/python/lib/python3.11/site-packages"
  PYTHONPATH=$PWD/pipeline BOGGLELAB_CACHE_DIR=$home/kernels "$python" "$@"
}

# Python fails under Wine if a standard stream is a Unix file, so it gets pipes.
piped_wine() {
  : | wine "$@" 2>&1 | cat
}

run_windows() {
  install_program wine wine wine64
  # Wine 8's own ucrtbase lacks crealf, which NumPy needs, so conda-forge's is preferred.
  export WINEPREFIX=$home/wine WINEARCH=win64 WINEDEBUG=-all
  export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b"
  local python=$home/venv/Scripts/python.exe
  if [ ! -f "$python" ]; then
    install_python win-64 pip
    mv "$home/python/lib" "$home/python/_noarch" # it differs from Lib only in case
    wine winecfg -v win10 </dev/null >/dev/null 2>&1
    "${PYTHON:-python3}" tools/wine_shim.py "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    piped_wine "$home/python/python.exe" -m venv --without-pip "Z:$home/venv"
  fi
  install_packages x86_64-pc-windows-msvc "$home/venv/Lib/site-packages"
  # Wine's services would hold open the pipes of the command that starts them.
  wineserver --persistent=5 </dev/null >/dev/null 2>&1 || true # it may be running already
  wine cmd /c ver </dev/null >/dev/null 2>&1
  PYTHONPATH=Z:$PWD/pipeline BOGGLELAB_CACHE_DIR=Z:$home/kernels piped_wine "$python" "$@"
}

# These would slow every start, or hide faults of encoding.
unset PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX PYTHONUTF8 PYTHONIOENCODING
"run_$system" "$@"
