"""The `dungbeetle` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python would only note a Ctrl-C, and act on it after the command. One that is ignored stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
