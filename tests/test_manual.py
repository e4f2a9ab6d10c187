"""The manual's recipes, run as they are written, and its links."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image
from support import ROOT, paint

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_STEP = re.compile(r"^\$ gpudec (.*)\n((?:(?!\$ |```).*\n)*)|<!-- test: (\w+) (\S+) -->", re.MULTILINE)


def enlarge(path):
    with Image.open(path) as image:
        image.resize((image.width * 4, image.height * 4)).save(path)


def upscale(folder):
    for path in Path(folder).rglob("*.png"):
        result = Path("results", path.relative_to(folder)).with_name(f"{path.stem}_out.png")
        result.parent.mkdir(parents=True, exist_ok=True)
        with Image.open(path) as image:
            image.convert("RGB").resize((image.width * 2, image.height * 2)).save(result, compress_level=1)


def recolour(path):
    with Image.open(path) as image:
        colours = image.getpalette()
        colours[0::3], colours[2::3] = colours[2::3], colours[0::3]
        image.putpalette(colours)
        image.save(path)


def comparable(text):
    """Without times, devices, a search's figures and the working folder, and with either separator."""
    text = text.replace("C:\\mods\\", "").replace(os.getcwd() + os.sep, "")
    text = re.sub(r"(?m)^0\.\d{3}  \d+x\d+ at \d+,\d+ +", "", text)
    return re.sub(r"( in [\d.]+ s)? on (numpy|llvmpipe|[A-Z]).*", "", text).replace("\\", "/")


def test_the_recipes(cli, needs_gl, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/game", tmp_path / "game"))
    steps = _STEP.findall((ROOT / "docs/recipes.md").read_text("utf-8"))
    assert len(steps) > 15
    for command, printed, edit, picture in steps:
        if edit:
            {"paint": paint, "enlarge": enlarge, "upscale": upscale, "recolour": recolour}[edit](picture)
            continue
        result = cli(*shlex.split(command))
        assert result.status == command.startswith("diff")
        assert comparable(result.err + result.out) == comparable(printed), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
