"""Names stored in archives, and the member paths made of them."""

import re
from collections import Counter
from collections.abc import Sequence

from gpudec._core.text import printable

# cp932 gives the bytes that Shift JIS lacks a control code or a private character.
_JUNK = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def stored_name(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("cp932", "replace")


def are_junk(names: Sequence[str]) -> bool:
    """Whether most of them hold control codes, or were not Shift JIS."""
    return 2 * sum(_JUNK.search(name) is not None for name in names) > sum(map(bool, names))


def member_steps(names: Sequence[str], own_numbers: Sequence[int | None] = ()) -> list[str]:
    """One distinct, printable step for each name: `#index` tells absent and repeated ones apart."""
    steps = [printable(name) for name in names]
    for index, number in enumerate(own_numbers):
        if number is not None:
            steps[index] = f"#{number}"
    uses = Counter(steps)
    unclear = {step for step in steps if not step or uses[step] > 1}
    # A stored name may look just like one of those that get a number. Then it gets a number too.
    unclear |= {f"{step}#{index}" for index, step in enumerate(steps) if step in unclear}
    return [f"{step}#{index}" if step in unclear else step for index, step in enumerate(steps)]
