"""The containers, loaded when first needed: a loose texture needs none."""

from functools import cache

from gpudec._containers.container import Compression, Container
from gpudec._core.errors import UnreadableError
from gpudec._core.span import Span

_REGISTERED: list[Container] = []


def register_container(container: Container) -> None:
    """For one that is not in `built_in`, such as a file type's own."""
    _REGISTERED.append(container)
    containers.cache_clear()
    compressions.cache_clear()


@cache
def containers() -> list[Container]:
    from gpudec._containers.built_in import BUILT_IN

    return BUILT_IN + _REGISTERED


@cache
def compressions() -> list[Compression]:
    return [container for container in containers() if isinstance(container, Compression)]


def container_of(head: bytes, span: Span) -> Container | None:
    for container in containers():
        try:
            if container.recognises(head, span):
                return container
        except UnreadableError:  # whatever reads those bytes in earnest reports it
            continue
    return None
