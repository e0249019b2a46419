"""The `dungbeetle` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python would only note a Ctrl-C, and act on it after the command.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
