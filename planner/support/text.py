"""The one place that turns a user's file into text."""

from planner.support.files import FilePath

# A guess among all the code pages misreads short files, so each kind of file names just one.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def read_text(path: FilePath, legacy: str) -> str:
    """The text of a file in a form of Unicode, or else in the encoding `legacy`."""
    with open(path, "rb") as stream:
        content = stream.read()
    return content.decode(encoding_of(content, legacy), "replace")


def encoding_of(sample: bytes, legacy: str) -> str:
    """The form of Unicode that these bytes are in, or else the encoding `legacy`."""
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"  # importing chardet takes longer than an easy search
    import chardet

    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=(*_UNICODE, legacy),
        no_match_encoding=legacy,
        prefer_superset=False,
        compat_names=False,
    )
    return found["encoding"] or legacy
