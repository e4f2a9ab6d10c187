"""What the user can do to exported pictures. An edit that is reverted or replaced is put aside, never deleted."""

import io
import os
import re
import shutil
import time
from contextlib import suppress

from PIL import Image

from gpudec._core import files, fs
from gpudec._core.errors import file_error
from gpudec._core.text import counted, printable
from gpudec._pictures.reading import read_picture
from gpudec._project.names import PUT_ASIDE
from gpudec._viewer.work import desktop
from gpudec._viewer.work.exported import ExportedPicture

_MOST_OPENED = 8  # a paint program may open a window for each


def edit(program: str | None, pictures: list[ExportedPicture]) -> str:
    if len(pictures) > _MOST_OPENED:
        desktop.show_in_folder(pictures[0].path)
        return f"Exported {len(pictures):,} pictures. That is too many to open at once, so their folder is shown"
    for picture in pictures:
        desktop.open_in_paint_program(picture.path, program)
    return f"Save {printable(pictures[0].name)} in your paint program, and it shows here"


def show_in_folder(pictures: list[ExportedPicture]) -> str:
    desktop.show_in_folder(pictures[0].path)
    return f"It is {printable(pictures[0].path)}"


def replace(path: str, pictures: list[ExportedPicture]) -> str:
    """A PNG is copied as it is, so that its palette and its lack of alpha mean what they would to `import`."""
    new, picture = read_picture(path), pictures[0]
    if files.is_same_file(path, picture.path):
        return "That is its own picture"
    with Image.open(fs.long(path)) as image, open(fs.long(path), "rb") as file:
        contents = io.BytesIO(file.read() if image.format == "PNG" else b"")
    if not contents.getvalue():
        Image.fromarray(new.rgba if new.has_alpha else new.rgba[..., :3]).save(contents, "PNG")
    _put_aside(picture)
    files.write(picture.path, [contents.getvalue()])
    return f"Replaced with {printable(os.path.basename(path))}"


def revert(pictures: list[ExportedPicture]) -> str:
    """The export that follows writes them anew."""
    edited = [picture for picture in pictures if _put_aside(picture)]
    for picture in edited:
        files.remove_quietly(picture.path)
    if not edited:
        return "There is no edit to revert"
    return f"Reverted {counted(len(edited), 'edit')}. Ctrl+Z brings {'them' if edited[1:] else 'it'} back"


def bring_back(pictures: list[ExportedPicture]) -> str:
    """The edit that was last put aside changes places with any present one."""
    count = 0
    for picture in pictures:
        if earlier := _put_aside_so_far(picture):
            _put_aside(picture)
            with files.appearing(picture.path) as partial:
                shutil.copyfile(fs.long(earlier[-1]), fs.long(partial))
            files.remove_quietly(earlier[-1])
            count += 1
    return f"Brought back {counted(count, 'edit')}" if count else "No edit of this was reverted or replaced"


def _put_aside(picture: ExportedPicture) -> bool:
    """Copies it, if it is edited. Returns whether it is."""
    if not picture.has_other_bytes():
        return False
    earlier = _put_aside_so_far(picture)
    number = _number_of(earlier[-1]) + 1 if earlier else 1
    path = os.path.join(
        _folder_for(picture), f"{number} {time.strftime('%Y-%m-%d %H.%M')}{os.path.splitext(picture.name)[1]}"
    )
    try:
        files.make_folder_of(path)
    except OSError as error:
        raise file_error(error, path, "write it") from None
    with files.appearing(path) as partial:
        shutil.copyfile(fs.long(picture.path), fs.long(partial))
    return True


def _put_aside_so_far(picture: ExportedPicture) -> list[str]:
    """Oldest first."""
    folder = _folder_for(picture)
    with suppress(OSError):
        names = [name for name in os.listdir(fs.long(folder)) if re.match("[0-9]+ ", name)]
        return sorted((os.path.join(folder, name) for name in names), key=_number_of)
    return []


def _folder_for(picture: ExportedPicture) -> str:
    return os.path.normpath(os.path.join(picture.folder, PUT_ASIDE, picture.name))


def _number_of(path: str) -> int:
    return int(os.path.basename(path).partition(" ")[0])
