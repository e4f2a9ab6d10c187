import json
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_backend(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._backend.diagnosis import diagnose

    diagnosis = diagnose(arguments.backend, arguments.device)
    if arguments.json:
        print(json.dumps(diagnosis.as_json()))
    else:
        print(*diagnosis.lines(), sep="\n")
    if diagnosis.failure:
        raise diagnosis.failure
