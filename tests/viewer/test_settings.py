"""What the viewer remembers, and its launcher."""

import sys

import pytest

from gpudec._cli import launcher
from gpudec._viewer import crash
from gpudec._viewer.settings import Remembered, load_settings, save_settings


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUDEC_CONFIG", str(tmp_path))
    return tmp_path / "viewer.json"


def test_it_comes_back_also_as_notepad_saves_it(file):
    remembered = Remembered((900, 700), "C:\\ゲーム", "paint", ["a", "b"])
    save_settings(remembered)
    assert load_settings() == remembered
    file.write_text(file.read_text().replace("\n", "\r\n"), "utf-8-sig", newline="")
    assert load_settings() == remembered


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b"\xff\0",
        b"[1]",
        b"null",
        b'{"size": [9',
        b"[" * 9999,
        b'{"size": [0, 1e9], "recent": [1, "\\u0000"], "export_folder": {}}',
    ],
    ids=range(7),
)
def test_a_damaged_file_is_passed_over(file, damaged):
    file.write_bytes(damaged)
    assert load_settings() == Remembered()


@pytest.mark.parametrize(
    ("arguments", "status", "words"), [(["--size=0"], 2, "WIDTHxHEIGHT"), (["--palette=none"], 1, "none")]
)
def test_without_a_console_the_launcher_complains_in_a_box(monkeypatch, arguments, status, words):
    shown = []
    monkeypatch.setattr(crash, "show_message", shown.append)
    for name, value in (("argv", ["gpudec-view", *arguments]), ("stdout", None), ("stderr", None)):
        monkeypatch.setattr(sys, name, value)
    assert launcher.main() == status and words in shown[0]
