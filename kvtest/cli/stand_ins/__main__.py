"""What a stand-in's script runs: the options of `kvtest envtest`, the program's name, and the program's own flags."""

from __future__ import annotations

import argparse
import signal
import sys
from contextlib import closing, suppress
from importlib import import_module

from kvtest.api.errors import UsageError
from kvtest.cli import stand_ins
from kvtest.cli.stand_ins.command_line import CommandLine
from kvtest.cli.stand_ins.reporting import Reporter


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--k8s", required=True)
    stand_ins.add_arguments(parser)
    parser.add_argument("program", choices=stand_ins.PROGRAMS)
    divide = sys.argv.index("--")
    options = parser.parse_args(sys.argv[1:divide])
    with closing(Reporter(options.program, options.warnings)) as reporter, suppress(KeyboardInterrupt):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        try:
            program = import_module(f"{stand_ins.__name__}.{options.program.replace('-', '_')}")
            program.serve(options, CommandLine(sys.argv[divide + 1 :]), reporter.say)
        except (UsageError, OSError) as error:
            reporter.say(f"cannot start: {error}", is_fatal=True)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
