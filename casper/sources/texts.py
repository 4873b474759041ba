"""Reads one text as a source: Solidity as it is, or the download that it holds."""

from casper.errors import InputError
from casper.sources.languages import is_json
from casper.sources.source import Source


def source_of_text(id_: str, text: str) -> Source:
    """What goes wrong is the source's `problem`."""
    if not is_json(text):
        return Source(id_, {id_: text})

    # A scan of Solidity starts sooner without these.
    from casper.sources.downloads import parse_json
    from casper.sources.saved import read_json_source

    try:
        return read_json_source(id_, parse_json(text))
    except InputError as error:
        return Source(id_, problem=str(error))
