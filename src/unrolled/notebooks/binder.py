"""The repository named in `_config.yml` or by the git remote, and the Binder button for it."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

# https://host/owner/name, ssh://git@host:22/owner/name or git@host:owner/name, with or without .git
ADDRESS = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(?P<host>[\w.-]+)(?::\d+/|[:/])(?P<path>[\w.-]+(?:/[\w.-]+)+)/?"
)
HOSTS = "github.com", "gitlab.com", "bitbucket.org", "codeberg.org"


def public(repository: str) -> tuple[str, str] | None:
    """Its host and path, with no name or password; None unless on a public host that we know."""
    match = ADDRESS.fullmatch(repository.strip())
    if match is None or match["host"].lower() not in HOSTS:
        return None
    return match["host"].lower(), match["path"].removesuffix(".git")


def pip_url(repository: str, branch: str) -> str | None:
    """Where pip installs this repository from."""
    place = public(repository)
    return f"git+https://{'/'.join(place)}@{quote(branch)}" if place else None


def launch_url(repository: str, branch: str) -> str | None:
    """Where Binder launches this repository."""
    if (place := public(repository)) is None:
        return None
    host, path = place
    if host == "github.com":
        spec = f"gh/{path}"
    elif host == "gitlab.com":
        spec = f"gl/{quote(path, safe='')}"
    else:
        spec = f"git/{quote(f'https://{host}/{path}', safe='')}"
    return f"https://mybinder.org/v2/{spec}/{quote(branch, safe='')}"


def git_remote(folder: Path) -> str:
    """The address of "origin", if this folder is itself the top of a git checkout."""
    if not (folder / ".git").exists() or not shutil.which("git"):
        return ""
    command = ["git", "config", "--get", "remote.origin.url"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def find_repository(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    repository = options.pop("repository_url") or git_remote(Path(app.srcdir))
    config.html_context["binder_url"] = launch_url(repository, options["repository_branch"])
    config.html_context["pip_url"] = pip_url(repository, options["repository_branch"])


def add_button(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if context["binder_url"] and "kernelspec" in app.env.metadata.get(page, {}):
        button = {
            "type": "link",
            "url": f"{context['binder_url']}?urlpath=lab/tree/{quote(page)}.md",
            "tooltip": "Run this page on Binder",
            "icon": "fas fa-rocket",
            "label": "binder-button",
        }
        context["header_buttons"].insert(0, button)


def connect(app: Sphinx) -> None:
    app.connect("config-inited", find_repository)
    app.connect("html-page-context", add_button, priority=600)
