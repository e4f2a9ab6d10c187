"""The containers, loaded when first needed: a loose texture needs none."""

import os
from functools import cache

from gpudec._containers.compression import Compression, UnmarkedCompression
from gpudec._containers.container import Container
from gpudec._core.errors import UnreadableError
from gpudec._core.span import Span

_REGISTERED: list[Container] = []


def register_container(container: Container) -> None:
    """For one that is not in `built_in`, such as a file type's own."""
    _REGISTERED.append(container)
    containers.cache_clear()
    compressions.cache_clear()
    unmarked_compressions.cache_clear()


@cache
def containers() -> list[Container]:
    from gpudec._containers.built_in import BUILT_IN

    return BUILT_IN + _REGISTERED


@cache
def compressions() -> list[Compression]:
    return [container for container in containers() if isinstance(container, Compression)]


@cache
def unmarked_compressions() -> list[UnmarkedCompression]:
    return [container for container in containers() if isinstance(container, UnmarkedCompression)]


def base_name(name: str) -> str:
    """`face` for `chr/face.svr` and for `face.svr.gz`, and nothing for a bare `.svr`."""
    leaf = name.replace("\\", "/").rpartition("/")[2]
    stem, dot, suffix = leaf.rpartition(".")
    if "." in stem and any(container.suffix == f".{suffix.lower()}" for container in containers()):
        return stem.rpartition(".")[0]
    return stem if dot else leaf


def without_compression_suffix(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if any(container.suffix == suffix.lower() for container in containers()) else name


def compressed_as_named(plain: bytes, name: str) -> bytes:
    suffix = os.path.splitext(name)[1].lower()
    return next((container.new_file(plain) for container in containers() if container.suffix == suffix), plain)


def container_of(head: bytes, span: Span) -> Container | None:
    for container in containers():
        try:
            if container.recognises(head, span):
                return container
        except UnreadableError:  # whatever reads those bytes in earnest reports it
            continue
    return None
