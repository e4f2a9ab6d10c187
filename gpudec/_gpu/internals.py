"""The two things that gpudec needs of moderngl's inside. pyproject.toml pins the versions that they are tested on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def default_context_kept() -> Iterator[None]:
    """moderngl.get_context() returns the context that was made last, which must not become ours."""
    import moderngl

    store = vars(moderngl)["_store"]
    callers_default = store.default_context
    try:
        yield
    finally:
        store.default_context = callers_default


def function_address(context: Any, name: str) -> int:
    """From the loader that the context was made with: for a caller's context, no other is known to be right."""
    return int(context.mglo._context.load_opengl_function(name) or 0)
