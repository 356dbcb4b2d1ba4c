"""Firefox and WebKit, for `make engines`. Run as a program, it installs what is missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.remote.webdriver import WebDriver

from tools.chromium import apt_install, can_use_apt

GECKODRIVER = Path(sys.prefix) / "geckodriver"  # a conda environment, since Debian has none
DEBIAN = {
    "firefox": "firefox-esr",
    "WebKitWebDriver": "webkit2gtk-driver",
    "xvfb-run": "xvfb",
    "xauth": "xauth",
}
SOURCES = {program: f"Debian's package {package}" for program, package in DEBIAN.items()}
SOURCES["geckodriver"] = "conda-forge's package geckodriver, or Mozilla's release"

# geckodriver switches off updates, telemetry and Safe Browsing itself. These are what it leaves.
QUIET: dict[str, str | int] = {
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def find(program: str) -> str | None:
    return shutil.which(program) or shutil.which(program, path=GECKODRIVER / "bin")


def require(*programs: str) -> None:
    if missing := [f"\n  {name}: {SOURCES[name]}" for name in programs if not find(name)]:
        raise FileNotFoundError(f"`make engines` needs these on PATH:{''.join(missing)}")


def launch(engine: str, proxy: str) -> WebDriver:
    """Start "firefox", or "webkit", which needs a display. Other hosts are asked of `proxy`.

    Selenium is always told where the driver is, or it would go and download one.
    """
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    detour = Proxy({"httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]})
    if engine == "firefox":
        require("firefox", "geckodriver")
        firefox = webdriver.FirefoxOptions()
        firefox.add_argument("-headless")
        firefox.proxy = detour
        # The driver would let files on disk share an origin, which a reader's Firefox does not.
        firefox.set_preference("security.fileuri.strict_origin_policy", True)
        for name, value in QUIET.items():
            firefox.set_preference(name, value)
        env = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores that server
        return webdriver.Firefox(firefox, webdriver.FirefoxService(find("geckodriver"), env=env))
    require("WebKitWebDriver")
    webkit = webdriver.WebKitGTKOptions()
    webkit.proxy = detour
    env = os.environ | {"WEBKIT_DISABLE_COMPOSITING_MODE": "1"}  # OpenGL in software is slow
    return webdriver.WebKitGTK(webkit, webdriver.WebKitGTKService(find("WebKitWebDriver"), env=env))


def install() -> None:
    packages = [package for program, package in DEBIAN.items() if not find(program)]
    if packages and can_use_apt():
        apt_install("--no-install-recommends", *packages)
    conda = find("micromamba") or find("mamba") or find("conda")
    if conda and not find("geckodriver"):
        create = [conda, "create", "--quiet", "--yes", "--prefix", str(GECKODRIVER)]
        channel = ["--override-channels", "--channel=conda-forge"]
        subprocess.run([*create, *channel, "geckodriver"], check=True)
    require(*SOURCES)


if __name__ == "__main__":
    try:
        install()
    except FileNotFoundError as error:
        sys.exit(str(error))
