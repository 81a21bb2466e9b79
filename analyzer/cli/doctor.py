import sys

import click

from analyzer.cli.output import json_option, print_json, print_table
from analyzer.setup import checks


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check each link of the chain from a session to a mended skill, and print the fix for any that is broken.

    It changes nothing, and exits 1 if a check fails.

    \b
    Example:
      skillmend doctor
    """
    verdicts = list(checks.run())
    if as_json:
        print_json({"checks": verdicts})
    else:
        rows = [(v.check, v.status if v.status == "ok" else v.status.upper(), v.detail) for v in verdicts]
        print_table(("CHECK", "RESULT", "DETAIL"), rows)
    sys.exit(any(verdict.status == "fail" for verdict in verdicts))
