"""What to do about one texture's pictures, given what is in the folder and what the manifest says of it.

The rule that it keeps: a picture is listed in a record only if that record says exactly how it was made.
"""

import json
import os
from dataclasses import dataclass, field
from typing import Literal

from gpudec._core import fs
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.messages import ExportTask
from gpudec._jobs.export.settings import Settings
from gpudec._project import records
from gpudec._project.records import Record
from gpudec._project.unedited import is_as_exported

_WHERE_IT_IS = ("source", "relative_source", "source_hash", "offset")


@dataclass(slots=True)
class Decision:
    earlier: Record | None
    record: Record  # its `files` has only the pictures that stay; those that are written are added
    to_write: list[str] = field(default_factory=list)
    to_remove: list[str] = field(default_factory=list)  # before the record changes, as it would misdescribe them
    unrecorded: list[str] = field(default_factory=list)  # they are there, and nothing says how they were made
    kept: int = 0
    state: Literal["current", "out of date", "edited and out of date"] = "current"

    @property
    def touches_files(self) -> bool:
        return bool(self.to_write or self.to_remove or self.unrecorded)


def decide(task: ExportTask, texture: TextureRecord, wanted: Record, settings: Settings) -> Decision:
    """`wanted` is the record of a fresh export, without `files`."""
    earlier: Record | None = json.loads(task.earlier) if task.earlier else None
    folder = settings.output + os.sep
    recorded: dict[str, str] = earlier.get("files", {}) if earlier else {}
    present = [name for name in recorded if fs.isfile(folder + name)]
    if not task.files and not present:
        return Decision(earlier, wanted | {"kind": "duplicate"})
    if earlier is None:
        return _make_anew(task, texture, None, wanted, settings, [])

    main_pictures = [name for name in present if records.level_shown(earlier["output"], name) == 0]
    if settings.overwrite or not main_pictures:
        return _make_anew(task, texture, earlier, wanted, settings, present)
    if not _is_out_of_date(earlier, wanted, texture):
        return _keep(task, earlier, wanted, folder)
    is_edited = settings.refresh and not all(is_as_exported(folder, name, earlier, texture) for name in main_pictures)
    if settings.refresh and not is_edited:
        return _make_anew(task, texture, earlier, wanted, settings, present)
    decision = _keep(task, earlier, wanted, folder)
    decision.state = "edited and out of date" if is_edited else "out of date"
    return decision


def _is_out_of_date(earlier: Record, wanted: Record, texture: TextureRecord) -> bool:
    if earlier["hash"] != wanted["hash"] or records.made_with(earlier, wanted["made_with"]) != tuple(
        wanted["made_with"]
    ):
        return True
    if {earlier["alpha"], wanted["alpha"]} == {"scaled", "raw"}:
        return texture.has_scalable_alpha
    return bool(earlier["alpha"] != wanted["alpha"])


def _keep(task: ExportTask, earlier: Record, wanted: Record, folder: str) -> Decision:
    """The pictures stay, and so does all that says how they were made. Any that are missing are made the same way."""
    is_same_content = earlier["hash"] == wanted["hash"]
    updated = (*_WHERE_IT_IS, "palette") if is_same_content else _WHERE_IT_IS
    record = earlier | {name: wanted[name] for name in updated} | {"files": dict(earlier["files"])}
    if is_same_content:  # an import needs those that reach it now
        record.pop("plugins", None)
        record |= {"plugins": wanted["plugins"]} if "plugins" in wanted else {}
    decision = Decision(earlier, record)
    for name in task.files:
        if fs.isfile(folder + name):
            decision.kept += 1
            if name not in record["files"] and is_same_content:
                decision.unrecorded.append(name)
        elif is_same_content:
            decision.to_write.append(name)
    return decision


def _make_anew(
    task: ExportTask,
    texture: TextureRecord,
    earlier: Record | None,
    wanted: Record,
    settings: Settings,
    present: list[str],
) -> Decision:
    """`present` are the earlier record's pictures that still exist. Only --overwrite takes an edited one."""
    folder = settings.output + os.sep
    record: Record = {**wanted, "files": {}} if task.files else {**wanted, "kind": "duplicate"}
    decision = Decision(earlier, record)
    names = list(task.files)
    for name in present:
        assert earlier is not None
        is_lower_level = 0 < records.level_shown(task.output, name) < wanted["level_count"]
        if is_lower_level and task.files and name not in names:
            names.append(name)  # it was asked for before, so it stays in step with level 0
        if (settings.overwrite and name in task.files) or is_as_exported(folder, name, earlier, texture):
            decision.to_remove.append(name)
        elif name in names:  # an edited lower level, which is never imported
            record["files"][name] = earlier["files"][name]

    for name in names:
        if name in record.get("files", ()):
            decision.kept += 1
        elif name in decision.to_remove or not fs.isfile(folder + name):
            decision.to_write.append(name)
        elif settings.overwrite:
            decision.to_remove.append(name)
            decision.to_write.append(name)
        else:
            decision.kept += 1
            decision.unrecorded.append(name)
    return decision
