"""Puts the licence of everything that is bundled into the bundle's `licences` folder. It fails if one is missing.

Its arguments are the work folder of scripts/build-windows, and the conda prefix of the bundled Python.
"""

import json
import re
import shutil
import sys
import tarfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)


def of_python_package(package: Distribution) -> list[Path]:
    paths = [Path(str(file.locate())) for file in package.files or () if _LICENCE.search(str(file))]
    return [path for path in paths if path.is_file() and path.suffix not in (".py", ".pyc")]


def conda_packages(prefix: Path) -> Iterator[tuple[str, list[Path], set[str]]]:
    """Each one's name, its licences, and the names of its files."""
    for record in (json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json"))):
        licences = [
            path for path in Path(record["extracted_package_dir"], "info/licenses").rglob("*") if path.is_file()
        ]
        yield record["name"], licences, {Path(file).name.lower() for file in record["files"]}


def of_intels_encoder(sources: Path) -> Path:
    """It stands only at the top of its source."""
    with tarfile.open(next(sources.glob("ispc*.tar.gz"))) as archive:
        source = archive.extractfile(next(name for name in archive.getnames() if name.endswith("/ispc_texcomp.cpp")))
        assert source is not None
        (sources / "LICENSE").write_bytes(source.read().partition(b"#include")[0])
    return sources / "LICENSE"


def main(work: Path, python: Path) -> None:
    bundle = work / "dist/gpudec"
    unexplained = {path.name.lower() for path in bundle.rglob("*") if path.suffix.lower() in (".dll", ".pyd")}
    licences = {"ISPCTextureCompressor": [of_intels_encoder(work / "sources")]}
    licences |= {f"{name} (library)": paths for name, paths, _ in conda_packages(work / "compiled-in")}
    packager = distributions(name="pyinstaller", path=[str(work / "tools")])
    for package in (*distributions(path=[str(work / "bundled")]), *packager):
        licences[package.name] = of_python_package(package)
        unexplained -= {file.name.lower() for file in package.files or ()}
    for name, paths, files in conda_packages(python):
        if files & unexplained:
            licences[name] = paths
            unexplained -= files
    if missing := sorted(unexplained) + [name for name, paths in licences.items() if not paths]:
        sys.exit(f"No licence was found for {', '.join(missing)}")
    for name, paths in licences.items():
        folder = bundle / "licences" / name
        folder.mkdir(parents=True)
        for path in paths:
            is_alone = sum(other.name == path.name for other in paths) == 1
            shutil.copyfile(path, folder / (path.name if is_alone else "-".join(path.parts[-3:])))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
