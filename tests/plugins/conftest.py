import pytest
from builders import own_formats
from support import write_tree

from gpudec._plugins import loading
from gpudec._plugins.registry import LOADED


@pytest.fixture(autouse=True)
def no_plugin_stays(monkeypatch):
    monkeypatch.setattr(loading, "_usual_are_loaded", False)
    yield
    LOADED.clear()


@pytest.fixture
def plugin_file(tmp_path):
    """Writes the manual's plug-in, with each piece of its text that is given replaced by the next."""

    def write(*changes, name="my game ゲーム.py"):
        text = own_formats.PLUGIN
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        return write_tree(tmp_path / "code", {name: text.encode()}) / name

    return write
