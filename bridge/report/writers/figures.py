"""Each figure, and each of its panels, as a file of its own."""

from pathlib import Path

from ..document import Figure
from ..edition import Edition


def write_images(edition: Edition, folder: Path, format: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for figure in edition.document.every(Figure):
        for each in (figure, *figure.panels):
            paths.append(folder / f"figure-{figure.number:02}-{each.name}.{format}")
            paths[-1].write_bytes(edition.image(each, format))
    return paths
