"""--palette-bank: which of a texture's palettes a command takes, and what its pictures are then called."""

import re
from typing import Literal, TypeAlias

from gpudec._core.processes.notices import notify
from gpudec._core.texture import TextureRecord

BankChoice: TypeAlias = int | Literal["all"] | None

LAST_BANK = 4095  # a TIM2 counts its colours in 16 bits
BANK_SUFFIX = re.compile(r"\.bank\d+\Z", re.IGNORECASE)


def in_banks(texture: TextureRecord, choice: BankChoice) -> list[TextureRecord]:
    """A disc has textures with one palette beside those with several, so only the latter can lack a bank."""
    if choice is None or not texture.palette_size:
        return [texture]
    if choice == "all":
        return texture.in_every_bank()
    if choice and texture.bank_count == 1:
        notify(f"some textures have just one palette, and keep it in spite of --palette-bank {choice}")
        return [texture]
    return [texture.in_bank(choice)]


def hint_at_banks(texture: TextureRecord, choice: BankChoice) -> None:
    if choice is None and texture.bank_count > 1:
        notify("some textures have several palettes, and the first is used; --palette-bank N or all gives the others")


def bank_suffix(bank: int) -> str:
    return f".bank{bank}" if bank else ""
