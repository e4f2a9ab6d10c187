"""`gpudec-view`: the viewer, started from an icon. On Windows it then has no console to complain in."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout

from platformdirs import user_documents_dir

from gpudec._cli.main import main as run_command
from gpudec._cli.terminal import FAILED
from gpudec._viewer import crash


def main() -> int:
    arguments = ["view", *sys.argv[1:]]
    if sys.stdout and sys.stderr:
        return run_command(arguments, home=user_documents_dir())
    said = io.StringIO()
    with redirect_stdout(said), redirect_stderr(said):
        try:
            status = run_command(arguments, home=user_documents_dir())
            is_worth_showing = status != 0
        except SystemExit as exit:  # after --help, or a wrong flag
            status, is_worth_showing = int(exit.code or 0), True
        except Exception as error:  # before the window opened
            print(crash.log_crash(error))
            status, is_worth_showing = FAILED, True
    if is_worth_showing and said.getvalue():
        crash.show_message(said.getvalue())
    return status
