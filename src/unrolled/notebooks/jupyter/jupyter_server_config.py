"""JupyterLab's settings for the book. `launch.environment` leads Jupyter here."""

import os
from pathlib import Path

c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ServerApp.contents_manager_class = "unrolled.notebooks.lab.ChapterManager"
c.ServerApp.tornado_settings = {"static_custom_path": [str(Path(__file__).with_name("custom"))]}
c.ServerApp.root_dir = os.environ["UNROLLED_LAB_ROOT"]
c.LabApp.default_url = os.environ["UNROLLED_LAB_URL"]
c.LabApp.custom_css = True
