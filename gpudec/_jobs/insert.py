"""`insert`: any file in a member's place, as the reverse of `extract`."""

import os
from typing import NamedTuple, cast

from gpudec._containers.compression import Compression, UnmarkedCompression
from gpudec._containers.container import HEAD, SECTOR, Container
from gpudec._containers.placing import count_zeros
from gpudec._containers.rebuild import Rebuild
from gpudec._core import fs
from gpudec._core.disk import open_file, stamp_of
from gpudec._core.errors import ArgumentError, Error, UnsupportedError, located
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.text import label, printable
from gpudec._edit.copy import Patch, check_patchable
from gpudec._edit.outputs import Outputs, refuse_inputs
from gpudec._edit.read_back import starts_with
from gpudec._edit.replacements import Insertion
from gpudec._jobs.listener import Counts, Listener
from gpudec._scan.context import Unread
from gpudec._scan.expanding import forms_of
from gpudec._scan.members import find_member
from gpudec._scan.recognise import plugin_for
from gpudec._scan.sources import split_label

_MOST_PADDING = 32
_SHORTEST_STREAM = 16  # plain bytes may pass for a shorter one


class InsertSettings(NamedTuple):
    output: str
    move_files: bool = False
    dry_run: bool = False
    overwrite: bool = False


def insert(target: str, path: str, settings: InsertSettings, listener: Listener) -> Counts:
    source, member = split_label(target)
    for each in (source, path):
        if fs.exists(each) and not fs.isfile(each):
            raise Error("must be an ordinary file", each)
    refuse_inputs(settings.output, [source, path])
    outputs = Outputs(lambda output: [source, path], overwrite=settings.overwrite)
    stamp, contents, found = stamp_of(source), open_file(path), find_member(source, member)
    try:
        old = _form_to_replace(found, contents, path)
    except Error as error:
        raise located(error, found.context.origin(found.span)) from None
    origin = Origin(source, member, layers=old.layers, start=old.start)
    check_patchable(origin)

    is_change = old.size != contents.size or not starts_with(old, contents)
    rebuild = Rebuild(settings.move_files)
    patch = Patch(source, stamp, [Insertion(origin, contents, path, is_change)], rebuild)
    if rebuild.errors:
        raise rebuild.errors[0]
    paths, advice, _ = patch.write(settings.output, outputs, is_dry_run=settings.dry_run)
    for warning in rebuild.warnings:
        listener.warn(warning)
    outcome = f"{'replaced' if is_change else 'unchanged'}; {'would write' if settings.dry_run else 'wrote'}"
    for line in filter(
        None, [*rebuild.notes, f"{label(source, member)}: {outcome} {printable(', '.join(paths))}", advice]
    ):
        listener.tell(line)
    return Counts(len(paths))


def _form_to_replace(found: Unread, contents: Span, path: str) -> Span:
    """The member without its compressions, but for those that the new file has already."""
    forms, member = list(forms_of(found)), found.context.member
    own_paths = [layer.member.path if layer.member else layer.path for layer in forms[-1].layers]
    if not (member or forms[-1].layers):
        raise ArgumentError("name one of its members, as SOURCE::MEMBER; `gpudec list` shows them")
    if member and member not in own_paths:
        raise ArgumentError("it is no file that an archive lists; to put a picture in a texture, use `gpudec replace`")
    for place, inner in enumerate(forms[1:]):
        if _is_packed_as(_packing(inner), contents, path):
            return forms[place]
    if (
        len(forms) > 1
        and isinstance(packing := _packing(forms[-1]), Compression)
        and contents.size < packing.least_contents
    ):
        forms.pop()
    if len(forms) > 1 and contents.size > MAX_EXPANDED:
        raise UnsupportedError(f"a compressed member may have up to {MAX_EXPANDED >> 20} MiB")
    return forms[-1]


def _is_packed_as(packing: Container, contents: Span, path: str) -> bool:
    if not isinstance(packing, UnmarkedCompression):
        return plugin_for(contents, os.path.basename(path)) == packing or packing.recognises(
            contents.read(0, HEAD), contents
        )
    if not packing.peek(contents):
        return False
    expansion = packing.expand(contents)
    rest = contents.part(expansion.packed_size)
    is_filled = rest.size < _MOST_PADDING or (rest.size < SECTOR and count_zeros(rest) == rest.size)
    return not expansion.problem and is_filled and expansion.packed_size >= _SHORTEST_STREAM


def _packing(form: Span) -> Container:
    return cast(Container, form.layers[-1].packing)
