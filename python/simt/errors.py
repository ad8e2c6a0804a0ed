"""The package's exceptions."""


class Error(RuntimeError):
    """simt could not do what was asked. These are the cases in which the `simt` command exits with status 2."""


class LimitError(AssertionError):
    """A kernel is over a limit that a block was given, such as `max_conflicts`. The message is the whole report."""
