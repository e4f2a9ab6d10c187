"""Runs plug-ins' code. Only a flag, a menu, GPUDEC_PLUGINS and installed packages' entry points ever lead here."""

import os
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import ModuleType
from typing import TypeVar

from gpudec._core import fs
from gpudec._core.errors import Error, file_error
from gpudec._plugins.registry import LOADED, PluginKey

_Instance = TypeVar("_Instance")

_VARIABLE, _GROUP = "GPUDEC_PLUGINS", "gpudec.plugins"
_LOCK = threading.RLock()
_usual_are_loaded = False
_borrowers: Counter[str] = Counter()  # by file: the jobs under way that were given it


def load_usual() -> None:
    """Those that every scan gets."""
    global _usual_are_loaded
    if _usual_are_loaded:
        return
    with _LOCK:
        _usual_are_loaded = True  # already now, as a plug-in may scan while it loads
        try:
            for path in filter(None, os.environ.get(_VARIABLE, "").split(os.pathsep)):
                _load_file(path.strip('"'), named_by=_VARIABLE)
        except Error:
            _usual_are_loaded = False
            raise
        _load_installed()


@contextmanager
def loaded(paths: Iterable[str]) -> Iterator[None]:
    """For one command or job."""
    borrowed = []
    try:
        with _LOCK:
            load_usual()
            for path in paths:
                if _load_file(path, named_by="--plugin") or fs.realpath(path) in _borrowers:
                    borrowed.append(fs.realpath(path))
                    _borrowers[borrowed[-1]] += 1
        yield
    finally:
        with _LOCK:
            for file in borrowed:
                _give_back(file)


def workers_can_load_them() -> bool:
    """Not one that a script or a notebook registered, nor one whose module is still running: it may be the caller."""
    if not LOADED:
        return True
    import traceback

    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))  # noqa: SLF001
    running = {frame.f_globals.get("__name__") for frame in frames if frame.f_code.co_name == "<module>"}
    return all(each.module is not None and each.module not in running for each in LOADED.values())


def with_plugins(make_instance: Callable[..., _Instance]) -> Callable[..., _Instance]:
    """For a worker, which then loads those that this process has."""
    return partial(_start_worker, {key: each.module for key, each in LOADED.items() if each.module}, make_instance)


def _start_worker(
    modules: dict[PluginKey, str], make_instance: Callable[..., _Instance], *arguments: object
) -> _Instance:
    global _usual_are_loaded
    _usual_are_loaded = True
    for key, module in modules.items():
        if key not in LOADED:
            _import_or_load(module, key.file)
        if key not in LOADED:
            raise Error(f"loaded again in a worker, it did not register {key.name}; try --jobs 1", key.file)
    in_order = {key: LOADED[key] for key in modules}
    LOADED.clear()
    LOADED.update(in_order)
    return make_instance(*arguments)


def _import_or_load(module: str, file: str) -> None:
    from importlib import import_module, util

    with _reporting_failure(file), suppress(ImportError, ValueError):
        spec = util.find_spec(module)
        if spec and spec.origin and fs.realpath(spec.origin) == file:
            import_module(module)
            return
    _load_file(file, named_by="a worker")


def _load_file(path: str, *, named_by: str) -> bool:
    """False if it was loaded already. It is compiled here, so that no cache is left beside it."""
    file = fs.realpath(path)
    if any(key.file == file for key in LOADED):
        return False
    try:
        with open(fs.long(file), "rb") as stream:
            source = stream.read()
    except OSError as error:
        raise file_error(error, path, f"read this plug-in, which {named_by} names") from None
    module = ModuleType(f"_gpudec_plugin_{len(sys.modules)}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # dataclasses look for it there
    before = list(LOADED.values())
    try:
        with _reporting_failure(file):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except Error:
        _forget(file)
        raise
    if list(LOADED.values()) == before:
        raise Error("this plug-in registers nothing; end it with plugin.register(...)", path)
    return True


@contextmanager
def _reporting_failure(file: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        from gpudec._plugins.blame import describe_exception, line_of_exception

        line = line_of_exception(error, file)
        where = f" at line {line}" if line else ""
        raise Error(f"this plug-in does not load{where}: {describe_exception(error)}", file) from error


def _give_back(file: str) -> None:
    _borrowers[file] -= 1
    if not _borrowers[file]:
        del _borrowers[file]
        _forget(file)


def _forget(file: str) -> None:
    for key in [key for key in LOADED if key.file == file]:
        del LOADED[key]


def _load_installed() -> None:
    """A broken one costs only itself, as nobody asked for it just now."""
    for folder in _packages_with_plugins():
        from importlib.metadata import Distribution

        for entry_point in Distribution.at(folder).entry_points.select(group=_GROUP):
            try:
                entry_point.load()
            except (Exception, SystemExit) as error:
                from gpudec._plugins.blame import describe_exception

                problem = f"the installed plug-in {entry_point.value} does not load: {describe_exception(error)}"
                warnings.warn(problem, RuntimeWarning, stacklevel=2)


def _packages_with_plugins() -> Iterator[str]:
    """Their metadata folders. Importing importlib.metadata would make every command a third slower to start."""
    for folder in dict.fromkeys(map(os.path.abspath, sys.path)):
        with suppress(OSError):
            for name in sorted(os.listdir(folder)) if folder != os.getcwd() else ():
                if name.endswith((".dist-info", ".egg-info")) and _names_the_group(os.path.join(folder, name)):
                    yield os.path.join(folder, name)


def _names_the_group(metadata_folder: str) -> bool:
    try:
        with open(os.path.join(metadata_folder, "entry_points.txt"), "rb") as file:
            return _GROUP.encode() in file.read()
    except OSError:
        return False
