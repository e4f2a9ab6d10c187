"""Writes what is selected: one loose PNG, or an export with a manifest that `import` can use."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

from gpudec._backend.names import BackendName
from gpudec._consoles.decode import decode_level
from gpudec._core import files, fs
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.listener import Listener
from gpudec._pictures import png
from gpudec._project.names import safe_step, wanted_name
from gpudec._scan.banks import bank_suffix
from gpudec._scan.selection import Colouring, Selection
from gpudec._viewer.model.state import State
from gpudec._viewer.work.background import Job


def save_png(texture: TextureRecord, tree_path: str, folder: str, alpha: Alpha) -> str:
    """Under a name that is free. Returns what to tell the user."""
    stem = os.path.join(
        os.path.abspath(folder), safe_step(wanted_name(texture.origin, tree_path, bank_suffix(texture.bank)).stem)
    )
    names = (f"{stem}~{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
    path = next(name for name in names if not fs.lexists(name))
    try:
        files.write(path, [png.encode_rgba(decode_level(texture, 0, alpha))])
    except Error as error:
        return str(error)
    return f"Exported {path}"


def start_export(
    state: State, scanned: Sequence[Selection], backend: BackendName, wake: Callable[[], object]
) -> Job[str] | None:
    """Each texture gets the palette and alpha mode on show. The job yields lines to tell the user."""
    picked: defaultdict[str, dict[str, list[Colouring]]] = defaultdict(dict)
    for entry in state.picked:
        if isinstance(texture := entry.item, TextureRecord) and entry.size:
            colourings = picked[entry.source].setdefault(entry.member, [])
            if (colouring := state.colouring_of(texture)) not in colourings:
                colourings.append(colouring)
    selections = []
    for selection in scanned:
        prefixes = tuple(os.path.join(root.path, "") for root in selection.roots())
        own = {source: picked.pop(source) for source in list(picked) if os.path.join(source, "").startswith(prefixes)}
        if own:
            selections.append(selection.of_picked(own))
    settings = Settings(os.path.abspath(state.export_folder), alpha=state.look.alpha, refresh=True, backend=backend)
    return Job(partial(_export, selections, settings), wake) if selections else None


def _export(selections: Sequence[Selection], settings: Settings) -> Iterator[str]:
    from gpudec._jobs.export.job import export

    listener, written, kept = Listener(), 0, 0  # it passes over the warnings, which the tiles' badges give too
    for selection in selections:
        try:
            counts = export(selection, settings, listener)
            written, kept = written + counts.written, kept + counts.unchanged
        except Error as error:
            listener.error(error)
    line = f"Exported {counted(written, 'picture')} to {settings.output}"
    if kept:
        line += f"; {kept:,} there already kept"
    if listener.failures:
        line += f"; {listener.failures:,} failed: {listener.first_error}"
    yield line
