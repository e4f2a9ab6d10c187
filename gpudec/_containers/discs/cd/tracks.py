"""Where a disc's tracks are, on the disc and in the bytes that hold them."""

from typing import NamedTuple

RAW_SECTOR = 2352
FRAME = 2448  # a raw sector and its subcodes
RAW_STRIDES = (RAW_SECTOR, FRAME, RAW_SECTOR + 16)  # the last has only the Q subcode
MODE_2_SECTOR = 2336  # a raw sector without its sync and header
SYNC = b"\0" + b"\xff" * 10 + b"\0"
LEAD_IN = 150  # sectors in front of LBA 0, and the usual gap in front of a track
HIGH_DENSITY_AREA = 45000  # the LBA of a GD-ROM's third track
MOST_TRACKS = 99
MOST_SECTORS = 1 << 23
AUDIO = 0


class Track(NamedTuple):
    lba: int  # of its index 1
    sector_count: int
    start: int  # the byte at which that sector is stored
    stride: int  # from there to the next
    sector_size: int  # how much of a raw sector is stored: 2048, 2324, 2336 or 2352 bytes
    mode: int  # AUDIO, 1 or 2
    stored_gap: int = 0  # sectors in front of index 1
    problem: str | None = None  # why it cannot be read

    @property
    def end(self) -> int:
        return self.lba + self.sector_count

    @property
    def is_data(self) -> bool:
        return self.mode != AUDIO

    @property
    def data_start(self) -> int:
        """Past what is stored of the sync, the header and mode 2's subheader."""
        if self.sector_size == RAW_SECTOR:
            return 16 if self.mode == 1 else 24
        return 8 if self.sector_size == MODE_2_SECTOR else 0

    def ending_at(self, lba: int) -> "Track":
        return self._replace(sector_count=lba - self.lba)

    def with_header(self, mode: int, lba: int) -> "Track":
        return self._replace(mode=mode, lba=lba)


def sectors_in(minutes: int, seconds: int, frames: int) -> int:
    return (minutes * 60 + seconds) * 75 + frames


def as_time(sectors: int) -> str:
    return f"{sectors // 4500:02}:{sectors // 75 % 60:02}:{sectors % 75:02}"


def stated_lba(header: bytes) -> int | None:
    """From a raw sector's first 16 bytes, where the time is in BCD."""
    digits = header[12:15].hex()
    if not header.startswith(SYNC) or not digits.isdecimal() or len(digits) < 6:
        return None
    return sectors_in(int(digits[:2]), int(digits[2:4]), int(digits[4:])) - LEAD_IN
