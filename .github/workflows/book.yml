name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: pyproject.toml
      - run: make test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  check:
    name: ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [lint, compare]
    env:
      # PyTorch's CPU build. The default one brings 3 GB of CUDA.
      TORCH_OPTIONS: --index-url https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: pyproject.toml
      - run: make ${{ matrix.target }}

  # This takes the latest Firefox, WebKit and release of every dependency, so it can fail with the
  # book unchanged. Publishing does not wait for it.
  elsewhere:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: pyproject.toml
      # The runner has Firefox and geckodriver. Ubuntu 26.04 has no webkit2gtk-driver.
      - run: sudo apt-get update && sudo apt-get install -y webkit2gtk-driver xvfb xauth
      - run: make --keep-going elsewhere

  publish:
    if: github.event_name == 'push'
    needs: [test, check]
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
