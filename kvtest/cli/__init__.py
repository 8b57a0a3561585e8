"""The `kvtest` command.

Each subcommand is a module here, imported only when it is named. Its docstring is its help. It has
`add_arguments(parser)`, and `main(arguments)`, which returns the exit status. If it sets `TAKES_A_COMMAND`, what
follows `--` is in `arguments.command`.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from kvtest.api.errors import ApiError, NotSupported, UsageError, did_you_mean
from kvtest.api.masking import safe

COMMANDS = {
    "run": "apply manifests to a fresh fake cluster, and print what happens",
    "serve": "serve a fake cluster on loopback, for any client or for the length of a command",
    "envtest": "print a folder for KUBEBUILDER_ASSETS, which runs a Go suite on the fake",
    "setup": "get real control-plane binaries, for --kvtest-backend=apiserver",
}

_DESCRIPTION = """\
Test Kubernetes and KubeVirt controllers in milliseconds.
Most of kvtest is a pytest plugin: see `pytest --fixtures` and `pytest --help`."""
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parse(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # objects may hold what the terminal's encoding cannot
    try:
        status: int = arguments.main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # `kvtest run | head`; Python would complain again while it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ApiError, NotSupported, UsageError, OSError) as error:
        print(safe(f"kvtest {words[0]}: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _parse(words: list[str]) -> argparse.Namespace:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(prog="kvtest", description=_DESCRIPTION, formatter_class=style)
    parser.add_argument("--version", action="store_true", help="print kvtest's version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text, formatter_class=style) for name, text in COMMANDS.items()}
    if words and words[0] in COMMANDS:
        return _parse_command(words[0], parsers[words[0]], words[1:])
    if words and not words[0].startswith("-"):
        hint = did_you_mean(words[0], COMMANDS) or f" There are: {', '.join(COMMANDS)}."
        parser.error(f"there is no command {words[0]!r}.{hint}")
    if parser.parse_args(words).version:
        from importlib.metadata import version

        print(f"kvtest {version('kvtest')}")
        sys.exit(0)
    parser.print_help(sys.stderr)
    sys.exit(2)


def _parse_command(name: str, parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    module = import_module(f"{__name__}.{name}")
    parser.description = module.__doc__
    parser.set_defaults(main=module.main)
    module.add_arguments(parser)
    command = None
    if getattr(module, "TAKES_A_COMMAND", False) and "--" in words:
        words, command = words[: words.index("--")], words[words.index("--") + 1 :]
    parser.set_defaults(command=command, refuse=parser.error)
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        options = (option for action in parser._actions for option in action.option_strings)
        hint = did_you_mean(unknown[0].partition("=")[0], options)
        if getattr(module, "TAKES_A_COMMAND", False) and not unknown[0].startswith("-"):
            hint = f" A command goes after two hyphens: kvtest {name} -- {unknown[0]}"
        parser.error(f"unrecognized argument {unknown[0]!r}.{hint}")
    return arguments
