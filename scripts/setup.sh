# Sourced by the other scripts, in the repository's root: system packages and a virtual environment.

stacks=${GPUDEC_STACKS:-$HOME/.cache/gpudec}  # other Pythons and drivers

# Installs those of the Debian packages that are missing. Elsewhere, says what they stand for.
need_packages() {
    local in_words=$1 package missing=()
    shift
    if ! command -v apt-get >/dev/null; then
        echo "Install these with your package manager if you lack them: $in_words" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing ${missing[*]}" >&2
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes and enters .venv, and installs the project into it unless that is up to date.
need_project() {
    local target=$1 python=${PYTHON:-python3}
    if [[ ! -x .venv/bin/pip ]]; then
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            { echo "gpudec needs Python 3.11 or later; set PYTHON to one" >&2; exit 1; }
        "$python" -c 'import ensurepip' 2>/dev/null || need_packages "Python's venv module" python3-venv
        "$python" -m venv .venv
    fi
    export PATH=$PWD/.venv/bin:$PATH
    local stamp=".venv/installed$target"
    local built_from=(pyproject.toml constraints.txt setup.py loops/*.[ch])
    if [[ ! -f loops/linux-x86_64.so ]] || ! cat "${built_from[@]}" | cmp -s - "$stamp"; then
        pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable "$target"
        cat "${built_from[@]}" >"$stamp"
    fi
}

# Copies what an install is built from, so that building leaves nothing in the checkout.
copy_project() {
    mkdir -p "$1"
    cp -r LICENSE README.md constraints.txt pyproject.toml setup.py examples gpudec loops scripts shaders "$1"
}

need_wine() {
    command -v micromamba >/dev/null || { echo "This needs micromamba, to install Python for Windows" >&2; exit 1; }
    need_packages "Wine, Xvfb and Mesa" wine wine64 xvfb xauth libgl1 libgl1-mesa-dri libglx-mesa0
    export WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=" LANG=C.UTF-8 LC_ALL=C.UTF-8
}

need_windows_python() {
    [[ -f $1/python.exe ]] || micromamba create --yes --quiet --prefix "$1" --platform win-64 --channel conda-forge python=3.11
}

# Runs the Windows Python in the folder $1. Under Wine, it needs pipes for all three standard streams.
windows_python() {
    local python=$1
    shift
    mkdir -p "$stacks/wine"
    : | WINEPREFIX=$stacks/wine/prefix WINEPATH="Z:$python/Library/bin" PYTHONPYCACHEPREFIX="Z:$stacks/wine/cache" \
        xvfb-run --auto-servernum wine "$python/python.exe" "$@" 2>&1 | cat
}
