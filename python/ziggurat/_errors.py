"""The exceptions. Each is also the built-in one that fits its cause."""


class Error(Exception):
    """Anything that Ziggurat refuses or cannot finish."""


class UsageError(Error, ValueError):
    """An option or argument is wrong."""


class UnknownOptionError(UsageError, TypeError):
    """A keyword is no option."""


class NotFoundError(Error, FileNotFoundError):
    """There is no such source or file."""


class InputOutputError(Error, OSError):
    """A read or write failed."""


class FormatError(Error, ValueError):
    """The data is broken or ambiguous."""


class UnsupportedError(Error, NotImplementedError):
    """The data is valid, but needs something that Ziggurat lacks."""


class LimitError(Error, ValueError):
    """The job is past a stated limit, or the memory budget is too small for it."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or its driver failed."""


class Notice(UserWarning):
    """What the command prints as a note, such as that every chunk in view is absent."""


# By zg_status, from 1.
_BY_STATUS = (
    UsageError,
    NotFoundError,
    InputOutputError,
    FormatError,
    UnsupportedError,
    LimitError,
    OutOfMemoryError,
    DeviceError,
    Error,
)


def error_for(status: int, message: str) -> Error:
    if message.startswith("unknown option"):
        return UnknownOptionError(message.replace("-", "_"))
    return _BY_STATUS[status - 1](message)
