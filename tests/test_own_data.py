"""That the project's textures are its own."""

import pytest
from support import CORPUS, DATA, ROOT


@pytest.mark.skipif(CORPUS is None, reason="GPUDEC_CORPUS names no collection")
def test_no_file_is_or_holds_a_collections_public_file():
    own = [path for folder in (DATA, ROOT / "examples") for path in folder.rglob("*") if path.is_file()]
    contents = {path: path.read_bytes() for path in own}
    copies = []
    for public in CORPUS.glob("**/public/**/*.*"):
        if public.is_file() and public.stat().st_size >= 16:  # fewer bytes could be there by chance
            theirs = public.read_bytes()
            copies += [(public, path) for path, data in contents.items() if theirs in data]
    assert not copies
