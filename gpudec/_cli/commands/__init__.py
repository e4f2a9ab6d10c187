"""What `--help` says of each command. Each has a module here, with `add_arguments` and `run`."""

from typing import NamedTuple


class Command(NamedTuple):
    purpose: str
    examples: tuple[str, ...]  # of its arguments


COMMANDS = {
    "info": Command(
        "list textures and palettes",
        ("game.iso --summary", 'game.iso --filter "menu 256x256"', "game.iso::DATA/STAGE.AFS --json"),
    ),
    "list": Command(
        "list every file at every depth, and what came of it",
        ("game.iso", "game.iso --unread", "game.iso::DATA.CPK --json"),
    ),
    "export": Command(
        "write textures as pictures",
        ("game.iso -o pictures --unique", "game.iso -o pictures --only menu --indexed", "game.iso -o dds --format dds"),
    ),
    "extract": Command(
        "write out the files of a disc or archive", ("game.iso -o files", 'game.iso::DATA.CPK -o data --only "*.bin"')
    ),
    "insert": Command(
        "put any file in a member's place, in a copy of its disc or archive",
        ("game.iso::DATA.CPK/text.bin text.bin -o new.iso --move-files", "stage.one::A.DFF a.dff -o new.one --dry-run"),
    ),
    "view": Command("browse textures in a window", ("game.iso", "game.iso pictures", "unknown.bin")),
    "find": Command(
        "find the textures in a screenshot, or those like a picture",
        ("seen.png game.iso", "dump.png game.iso --whole --top 3 --json"),
    ),
    "sheet": Command(
        "make labelled pages of thumbnails", ("game.iso -o sheet.png", "game.iso -o kits.png --only kits --columns 6")
    ),
    "replace": Command(
        "put a picture in a texture's place, in a copy of its file",
        ("logo.svr logo.png -o new.svr", "game.iso::DATA/LOGO.SVR logo.png -o new.iso"),
    ),
    "import": Command(
        "put every picture edited since an export into a copy of its source",
        ("pictures -o patched", "pictures -o patched --dry-run", "pictures -o to-share --patch"),
    ),
    "pack": Command(
        "turn an export's pictures into a texture pack for an emulator",
        (
            "pictures --for pcsx2 -o replacements --dumps dumps",
            "pictures --for dolphin -o GSNE8P --from results --format dds",
        ),
    ),
    "create": Command(
        "make a new texture or archive from pictures",
        ("logo.png -o logo.svr --mips", "a.png b.png -o stage.pvm --format dc_rgb565", "stage.pvm -o stage.gvm"),
    ),
    "raw": Command(
        "decode data that has no header, guess its layout, or put a picture back into it",
        (
            "font.bin --guess --offset 0x440",
            "font.bin --size 256x128 --format psmt8 --offset 0x440 --clut-offset 0x40 -o font.png",
        ),
    ),
    "diff": Command(
        "list the textures that differ between two discs, packs or folders",
        ("game.iso patched/game.iso", "europe.chd japan.chd --json"),
    ),
    "verify": Command("decode on both backends and compare every level", ("game.iso", "game.iso --device 1")),
    "doctor": Command(
        "show the devices, each backend's speed, the one chosen and why, and what to install", ("", "--benchmark")
    ),
}
