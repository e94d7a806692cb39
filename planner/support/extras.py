"""Optional dependencies."""

from importlib.util import find_spec

from planner.support.errors import UsageError


class MissingExtra(UsageError, ImportError):
    """A feature needs a package that is not installed. The message says what to install."""


def require_extra(feature: str, extra: str, *modules: str) -> None:
    """Raise `MissingExtra` unless these modules, which the extra provides, can be imported."""
    for module in modules:
        try:
            found = find_spec(module) is not None
        except (ImportError, ValueError):
            found = False
        if not found:
            raise MissingExtra(
                f"{feature} needs the module {module}: pip install 'andor-planner[{extra}]'"
            )
