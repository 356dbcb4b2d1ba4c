"""The contents manager through which JupyterLab opens and saves the chapters."""

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupytext.async_contentsmanager import build_async_jupytext_contents_manager_class

from unrolled.notebooks.cell_links import restore_links
from unrolled.notebooks.standalone import adapt, restore_citations

JupytextManager: Any = build_async_jupytext_contents_manager_class(AsyncLargeFileManager)


def holds_chapter(model: dict[str, Any], path: str) -> bool:
    return path.endswith(".md") and model.get("type") == "notebook" and bool(model.get("content"))


class ChapterManager(JupytextManager):
    """Adapts a chapter on the way in, and undoes that on the way out.

    `[tool.jupytext]` in pyproject.toml keeps the added cell metadata out of the saved file.
    """

    async def get(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        model = await super().get(path, *args, **kwargs)
        if holds_chapter(model, path):
            adapt(model["content"], Path(self.root_dir, path.strip("/")))
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        if holds_chapter(model, path):
            for cell in model["content"]["cells"]:
                if cell["cell_type"] == "markdown":
                    cell["source"] = restore_links(restore_citations("".join(cell["source"])))
        return await super().save(model, path)
