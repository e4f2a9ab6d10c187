"""Which plug-in a file is for, and which ones a texture was read through."""

from gpudec._containers.container import Container
from gpudec._core.errors import Error, UnreadableError
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._plugins.blame import Method
from gpudec._plugins.containers import PluginArchive, PluginCompression, PluginContainer
from gpudec._plugins.registry import LOADED, PluginKey
from gpudec._plugins.texture_file import as_file_type

_HEAD = 64


def ask_plugins(span: Span, file_name: str, errors: list[Error]) -> Container | FileType | None:
    """The first that recognises it. One that fails adds to `errors`, and the others are still asked."""
    try:
        head = span.read(0, _HEAD)
    except UnreadableError:  # whatever reads those bytes in earnest reports it
        return None
    for key in list(LOADED) if head else ():
        recognises = Method(key, "recognises")
        try:
            if any(recognises.call(bool, head, name) for name in _names_for(key, span, file_name)):
                return _adapted(key)
        except Error as error:
            errors.append(error)
    return None


def plugins_behind(texture: TextureRecord) -> list[dict[str, str]]:
    """As the manifest lists them."""
    palette = texture.given_palette
    layers = texture.origin.layers + (palette.origin.layers if palette else ())
    keys = [layer.packing.key for layer in layers if isinstance(layer.packing, PluginContainer)]
    used = [(key.name, key.file) for key in keys] + ([texture.layout.plugin] if texture.layout.plugin else [])
    return [{"name": name, "file": file} for name, file in dict.fromkeys(used)]


def _names_for(key: PluginKey, span: Span, file_name: str) -> list[str]:
    """What `a.pic.lz` expands to is also `a.pic`. But it has no name for the compression that expanded it."""
    names = [file_name.replace("\\", "/").rpartition("/")[2]]
    for layer in reversed(span.layers):
        if layer.member:
            break
        if layer.packing == PluginCompression(key):
            return [""]
        if names[-1].count(".") > 1:
            names.append(names[-1].rpartition(".")[0])
    return names


def _adapted(key: PluginKey) -> Container | FileType:
    if key.kind == "TextureFile":
        return as_file_type(key)
    return PluginArchive(key) if key.kind == "Archive" else PluginCompression(key)
