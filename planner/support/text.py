"""The one place that works out the encoding of a user's text file."""

# A guess among all the code pages misreads short files, so each kind of file names just one.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def encoding_of(sample: bytes, legacy: str) -> str:
    """The form of Unicode that these bytes are in, or else the encoding `legacy`."""
    if b"\0" not in (unpadded := sample.rstrip(b"\0\x1a")):  # old tools pad a file with these
        if unpadded.isascii():
            return "utf-8"  # importing chardet takes longer than an easy search
        sample = unpadded
    import chardet

    found = chardet.detect(
        b" " * sample[:2].isalnum() + sample,  # or "BMW" passes for the signature of a bitmap
        max_bytes=len(sample) + 1,
        include_encodings=(*_UNICODE, legacy),
        no_match_encoding=legacy,
        prefer_superset=False,
        compat_names=False,
    )
    return found["encoding"] or legacy
