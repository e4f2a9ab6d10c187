"""How a scan gathers compressed entries."""

import io

from builders import build, pack

from gpudec._containers.prs.expand import expand_all
from gpudec._scan import batches
from gpudec._scan.scanner import Scanner

TEXTURE = build.flat_chain((1, 2, 3), side=64)
ENTRY = pack.prsh(TEXTURE)


def recording_scanner():
    sizes = []

    def expand(streams):
        sizes.append(len(streams))
        return expand_all(streams)

    return Scanner(expand=expand), sizes


def test_a_full_batch_is_expanded_at_once_and_the_next_is_larger_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 20 * len(TEXTURE))
    scanner, sizes = recording_scanner()
    found = scanner.scan(ENTRY * 50)
    assert next(found).data == TEXTURE and sizes == [4]
    assert len(list(found)) == 49 and sizes == [4, 20, 20, 6]


def test_a_batch_takes_streams_from_several_members_and_keeps_the_order():
    scanner, sizes = recording_scanner()
    data = pack.afs(("a", ENTRY), ("b", build.svr()), ("c", pack.prs(TEXTURE)), ("d", build.glide()))
    assert [texture.origin.member for texture in scanner.scan(data)] == list("abcd") and sizes == [2]


def test_a_lone_stream_does_not_wait_for_the_end_of_a_large_file():
    padding = [(f"pad{number}", b"\1" * 100_000) for number in range(30)]
    file = io.BytesIO(pack.iso(("A", ENTRY), *padding))
    next(Scanner().scan(file))
    assert file.tell() < 500_000
