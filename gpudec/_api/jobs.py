"""Whole jobs, as the commands of the same names do them. Their keywords are those commands' flags."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gpudec._api.arguments import Path, check_alpha, check_choice, check_numbers, checked, path_of, paths_of
from gpudec._backend.names import BACKENDS, BackendName
from gpudec._consoles.registry import emulators, swizzle_names
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.processes.notices import notices_to
from gpudec._files.sega.gvr import PALETTE_FORMATS
from gpudec._jobs.export.settings import EXPORT_FORMATS, Settings
from gpudec._jobs.listener import Counts, Listener
from gpudec._plugins.loading import loaded
from gpudec._scan.banks import LAST_BANK, BankChoice
from gpudec._scan.selection import select

Progress: TypeAlias = Callable[[int, int | None], object]
OnError: TypeAlias = Callable[[Error], object]

_MOST_JOBS = 256


@dataclass(frozen=True, slots=True)
class Report:
    """What a job did. docs/api.md says what each job counts."""

    written: int
    unchanged: int
    skipped: int
    failed: int
    warnings: list[str]


def export(
    sources: Path | Iterable[Path],
    output: Path,
    *,
    progress: Progress | None = None,
    on_error: OnError | None = None,
    format: str = "png",
    mips: bool = False,
    indexed: bool = False,
    flip: bool = False,
    stored_mips: bool = False,
    compression: Literal["fast", "small"] = "fast",
    unique: bool = False,
    refresh: bool = False,
    overwrite: bool = False,
    only: str | Iterable[str] = (),
    filter: str = "",
    no_search: bool = False,
    no_cache: bool = False,
    palette: Path | None = None,
    palette_bank: int | Literal["all"] | None = None,
    palette_format: str | None = None,
    salvage: bool = False,
    swizzle: str = "none",
    alpha: Alpha = "auto",
    backend: BackendName = "auto",
    device: int | str | None = None,
    jobs: int | None = None,
    plugin: Path | Iterable[Path] = (),
) -> Report:
    """Write the textures in `sources` as pictures, into the folder `output`."""
    from gpudec._jobs.export import job

    check_choice(format, EXPORT_FORMATS, "format")
    check_choice(compression, ("fast", "small"), "compression")
    check_choice(swizzle, swizzle_names(), "swizzle")
    check_choice(backend, BACKENDS, "backend")
    check_alpha(alpha)
    if palette_format is not None:
        check_choice(palette_format, PALETTE_FORMATS, "palette_format")
    settings = Settings(
        path_of(output, "output"),
        format=format,
        alpha=alpha,
        mips=mips,
        indexed=indexed,
        flip=flip,
        stored_mips=stored_mips,
        compression=compression,
        unique=unique,
        overwrite=overwrite,
        refresh=refresh,
        backend=backend,
        device=device,
        jobs=_checked_jobs(jobs),
    )
    paths, patterns = paths_of(sources, "sources"), paths_of(only, "only")

    def run(listener: Listener) -> Counts:
        selection = select(
            paths,
            listener.warn,
            only=patterns,
            filter=checked(filter, str, "filter"),
            no_search=no_search,
            palette=None if palette is None else path_of(palette, "palette"),
            salvage=salvage,
            swizzle=swizzle,
            palette_bank=_checked_bank(palette_bank),
            palette_format=palette_format,
            no_cache=no_cache,
        )
        return job.export(selection, settings, listener)

    return _Callbacks(progress, on_error).report_on(paths_of(plugin, "plugin"), run)


def import_edits(
    export_dir: Path,
    output: Path,
    *,
    progress: Progress | None = None,
    on_error: OnError | None = None,
    patch: bool = False,
    dry_run: bool = False,
    source: Path | Iterable[Path] = (),
    keep_palette: bool = False,
    update_palette: bool = False,
    overwrite: bool = False,
    resize: bool = False,
    move_files: bool = False,
    patch_format: Literal["xdelta", "dcp"] | None = None,
    plugin: Path | Iterable[Path] = (),
) -> Report:
    """Put every picture that was edited in `export_dir` into a copy of its source, in the folder `output`."""
    from gpudec._jobs import importer

    if keep_palette and update_palette:
        raise ValueError("give keep_palette or update_palette, not both")
    if patch_format not in (None, "xdelta", "dcp"):
        raise ValueError(f"patch_format must be xdelta or dcp, not {patch_format!r}")
    folder = path_of(export_dir, "export_dir")
    settings = importer.ImportSettings(
        path_of(output, "output"),
        source=paths_of(source, "source"),
        keep_palette=keep_palette,
        update_palette=update_palette,
        overwrite=overwrite,
        patch=patch,
        dry_run=dry_run,
        resize=resize,
        move_files=move_files,
        patch_format=patch_format,
    )
    return _Callbacks(progress, on_error).report_on(
        paths_of(plugin, "plugin"), lambda listener: importer.import_edits(folder, settings, listener)
    )


def pack(
    export_dir: Path,
    output: Path,
    *,
    emulator: str,
    progress: Progress | None = None,
    on_error: OnError | None = None,
    all: bool = False,
    texa: str | None = None,
    dumps: Path | None = None,
    source: Path | Iterable[Path] = (),
    overwrite: bool = False,
    jobs: int | None = None,
    from_dir: Path | None = None,
    format: Literal["png", "dds"] = "png",
    dry_run: bool = False,
    plugin: Path | Iterable[Path] = (),
) -> Report:
    """Turn the pictures in `export_dir` into a texture pack for `emulator`, in the folder `output`."""
    from gpudec._jobs.texture_pack import job

    check_choice(checked(emulator, str, "emulator").lower(), list(emulators()), "emulator")
    check_choice(format, ["png", "dds"], "format")
    folder = path_of(export_dir, "export_dir")
    settings = job.PackSettings(
        path_of(output, "output"),
        emulator.lower(),
        all=all,
        texa=None if texa is None else checked(texa, str, "texa"),
        dumps=None if dumps is None else path_of(dumps, "dumps"),
        overwrite=overwrite,
        source=paths_of(source, "source"),
        jobs=_checked_jobs(jobs),
        from_dir=None if from_dir is None else path_of(from_dir, "from_dir"),
        format=format,
        dry_run=dry_run,
    )
    return _Callbacks(progress, on_error).report_on(
        paths_of(plugin, "plugin"), lambda listener: job.pack(folder, settings, listener)
    )


def _checked_bank(bank: BankChoice) -> BankChoice:
    if bank is None or bank == "all":
        return bank
    check_numbers(palette_bank=bank)
    if not 0 <= bank <= LAST_BANK:
        raise ValueError(f'palette_bank must be "all", or from 0 to {LAST_BANK}, not {bank}')
    return int(bank)


def _checked_jobs(jobs: int | None) -> int | None:
    if jobs is None:
        return None
    check_numbers(jobs=jobs)
    if not 1 <= jobs <= _MOST_JOBS:
        raise ValueError(f"jobs must be from 1 to {_MOST_JOBS}, not {jobs}")
    return int(jobs)


class _Callbacks(Listener):
    def __init__(self, progress: Progress | None, on_error: OnError | None) -> None:
        super().__init__()
        for name, callback in (("progress", progress), ("on_error", on_error)):
            if callback is not None and not callable(callback):
                raise TypeError(f"{name} must be a function, not {type(callback).__name__}")
        self._progress = progress or (lambda done, total: None)
        self._on_error = on_error
        self._warnings: list[str] = []
        self._done = 0
        self._total: int | None = None

    def report_on(self, plugins: list[str], job: Callable[[Listener], Counts]) -> Report:
        self._progress(0, None)
        with loaded(plugins), notices_to(self.warn):
            counts = job(self)
        self.expect(self._done)
        if self.first_error and self._on_error is None:
            raise self.first_error
        return Report(*counts, self.failures, self._warnings)

    def expect(self, textures: int) -> None:
        if textures != self._total:
            self._total = textures
            self._progress(self._done, self._total)

    def reached(self, source: str, position: int, textures: int) -> None:
        self._done += textures
        self._progress(self._done, self._total)

    def warn(self, problem: str | None) -> None:
        if problem:
            self._warnings.append(problem)

    def error(self, error: Error) -> None:
        super().error(error)
        if self._on_error:
            self._on_error(error)
