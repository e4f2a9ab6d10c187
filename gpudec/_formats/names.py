"""Names stored in archives, and the member paths made of them."""

from collections import Counter
from collections.abc import Sequence

from gpudec._model.text import printable


def stored_name(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("cp932", "replace")


def member_steps(names: Sequence[str]) -> list[str]:
    """One distinct, printable step for each name: `#index` tells absent and repeated ones apart."""
    steps = [printable(name) for name in names]
    uses = Counter(steps)
    numbered = {f"{step}#{index}" for index, step in enumerate(steps) if not step or uses[step] > 1}
    return [
        f"{step}#{index}" if not step or uses[step] > 1 or step in numbered else step
        for index, step in enumerate(steps)
    ]


def base_name(name: str) -> str:
    """`face` for `chr/face.svr` or `face.svr.prs`, and nothing for a bare `.svr`."""
    leaf = name[max(name.rfind("/"), name.rfind("\\")) + 1 :]
    if leaf[-4:].lower() == ".prs":
        leaf = leaf[:-4]
    return leaf.rpartition(".")[0] if "." in leaf else leaf
