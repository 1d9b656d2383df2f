"""The findings and main figures, as a notebook shows them."""

from eigenflow.presenting.pages.rendering import data_address, filled


def notebook_html(name: str, findings: dict[str, list[str]], pictures: dict[str, bytes]) -> str:
    sources = {title: data_address(png) for title, png in pictures.items()}
    return filled("notebook.html", name=name, findings=findings, pictures=sources)
