"""Running the Python blocks of a Markdown page."""

import importlib.util
import re

BLOCK = re.compile(
    r"(?:<!-- needs: ([^>]*?) -->\s*)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL
)


def run_blocks(path, module):
    """Run, in order, the blocks whose packages are installed."""
    text = path.read_text("utf-8")
    blocks = list(BLOCK.finditer(text))
    assert len(blocks) == text.count("```python"), "a block is indented, or is never closed"
    for block in blocks:
        if all(map(importlib.util.find_spec, (block[1] or "").replace(",", " ").split())):
            padding = "\n" * text.count("\n", 0, block.start(2))  # so that errors name the line
            exec(compile(padding + block[2], path, "exec"), vars(module))
