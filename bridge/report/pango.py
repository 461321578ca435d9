"""WeasyPrint needs the Pango library, which pip cannot install."""

from importlib import import_module

from ..core.errors import MissingDependencyError


def require_pango() -> None:
    try:
        import_module("weasyprint")
    except OSError as error:
        raise MissingDependencyError(
            "A PDF needs the Pango library, which was not found. Run `apt install libpango-1.0-0 libpangoft2-1.0-0 "
            "libharfbuzz-subset0` or `conda install -c conda-forge weasyprint`, or ask for another format."
        ) from error
