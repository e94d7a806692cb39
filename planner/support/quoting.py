"""Users' names in a plan's text, in double quotes where they would read as its own words."""

import re
from functools import lru_cache

# Empty or padded, or like a quotation, a comment or the end of a heading.
_ANYWHERE = r'^$|^[\s"]|[\s:]$|(^|\s)#(\s|$)'
_ACTION = rf"{_ANYWHERE}|^#|^(done|give up)$|^(repeat|if|elif|else|goto)(:|\s|$)"
_PLAIN = re.compile(r"[-(\d][-(), .\d]*(?<! )")  # a number or a place, as most states are
_GROUP = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


@lru_cache(4096)
def action_name(text: str) -> str:
    """An action as a line of the program."""
    clashes = re.search(_ACTION, text) or _outside_brackets(r"(^|\s)until(\s|$)", text)
    return _quoted(text) if clashes else text


def textbook_action_name(text: str) -> str:
    """An action as an item of the textbook's bracketed list."""
    clashes = re.search(rf"{_ANYWHERE}|^give up$|^(if|else)\s|^\[|^L\d+:", text)
    return _quoted(text) if clashes or _outside_brackets(r",|\[|\]", text) else text


def condition_name(text: str) -> str:
    """An outcome, a state, a percept or a value as a part of a condition."""
    if _PLAIN.fullmatch(text):
        return text
    clashes = re.search(rf"{_ANYWHERE}|^true$", text)
    joins = _outside_brackets(r"(^|\s)(or|and|until)(\s|$)", text)
    return _quoted(text) if clashes or joins else text


def _outside_brackets(pattern: str, text: str) -> bool:
    while re.search(pattern, text):
        text, groups = _GROUP.subn("_", text)
        if not groups:
            return True
    return False


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
