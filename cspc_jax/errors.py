"""The one exception that commands turn into a short message."""


class CspcError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


def first_line(error: BaseException) -> str:
    """Another library's complaint, short enough to quote."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
