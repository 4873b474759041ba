"""Keeps text from an input harmless where it is shown."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Escape control characters, so that a source or a file's name cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def spreadsheet_text(text: str) -> str:
    """One line that a spreadsheet does not run as a formula. Applying it twice changes nothing more."""
    line = printable(text)
    return f"'{line}" if line.lstrip().startswith(_FORMULA_STARTS) else line
