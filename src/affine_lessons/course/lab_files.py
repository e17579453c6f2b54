"""The files that JupyterLab sees: the learner's folder, and the source that the lessons link."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

# JupyterLab goes no higher than its folder, so a link to `../src/affine_lessons/` asks for this.
SOURCE = "src/affine_lessons/"


class LessonFiles(AsyncLargeFileManager):
    """Opens a linked file of the package read-only, from wherever the package is installed."""

    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        path = path.strip("/")
        own: Any = super()
        if not path.startswith(SOURCE) or Path(self.root_dir, SOURCE).exists():
            return await own.get(path, *arguments, **options)
        package: Any = AsyncLargeFileManager(root_dir=str(Path(__file__).parents[1]))
        found = await package.get(path.removeprefix(SOURCE), *arguments, **options)
        return found | {"path": path, "writable": False}
