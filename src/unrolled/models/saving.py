"""A language model as one safetensors file. docs/reader/library.md describes the format."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from unrolled import _require as require
from unrolled._files import write_whole
from unrolled.models import blueprint
from unrolled.nn import Array

FORMAT = 2  # the newest
MAX_DESCRIPTION = 90_000_000  # bytes; safetensors opens no file whose header is over 100 MB
OUR_KEY = re.compile(rb'"unrolled\.(format|model|sha256)"\s*:\s*"')


def save_model(model: Any, loads_as: type, path: str | os.PathLike[str], overwrite: bool) -> None:
    """What `LanguageModel.save` does. `loads_as` is the class that loading will make."""
    from safetensors.numpy import save

    path = require.path(path)
    require.flags(overwrite=overwrite)
    _check_destination(path, overwrite)
    try:
        description, tensors = _take_apart(model, loads_as)
    except ValueError as error:
        raise ValueError(f"The model was not saved to {path}: {error}.") from None
    metadata = {
        "unrolled.format": str(blueprint.format_of(json.loads(description)["kind"])),
        "unrolled.model": description,
        "unrolled.sha256": checksum(description, tensors),
    }
    write_whole(path, save(tensors, metadata))


def _take_apart(model: Any, loads_as: type) -> tuple[str, dict[str, Array]]:
    """The blueprint as JSON, and the weights, if loading them would give this very model."""
    parameters = model.named_parameters()
    try:
        description = json.dumps(
            blueprint.describe(model.vocabulary, model.middle), separators=(",", ":")
        )
        blueprint.check(plan := json.loads(description))
        built = loads_as(*blueprint.parts(plan), seed=0)
        same = blueprint.alike(built, model) and set(built.named_parameters()) == set(parameters)
    except (AttributeError, LookupError, TypeError):  # a part is missing, or is something else
        same = False
    if not same:
        raise ValueError(
            "it is a subclass, or has parts that were added, replaced or tied together, "
            "so it would not load as it is now"
        )
    if len(json.dumps(description)) > MAX_DESCRIPTION:  # as the header will spell it
        raise ValueError(f"its tokens fill more than {MAX_DESCRIPTION // 10**6} MB")
    # safetensors copies an array's memory as it lies, which would scramble a transposed one.
    tensors = {name: np.ascontiguousarray(p.value) for name, p in parameters.items()}
    require_finite(tensors)
    return description, tensors


def checksum(description: str, tensors: dict[str, Array]) -> str:
    digest = hashlib.sha256(description.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].astype(tensors[name].dtype.newbyteorder("<")).tobytes())
    return digest.hexdigest()


def require_finite(tensors: dict[str, Array]) -> None:
    for name, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise ValueError(f"{name} holds nan or inf")


def starts_as_safetensors(path: Path) -> bool:
    """Eight bytes give the header's length, which is far below 2³², and then its JSON opens."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(9)[4:] == b"\0\0\0\0{"


def _is_ours(path: Path) -> bool:
    """Search the header's bytes, so that a model which was cut off can still be saved again."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        return bool(OUR_KEY.search(file.read(min(length, MAX_DESCRIPTION))))


def _check_destination(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; add a name for the file.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The model was not saved: there is no folder {path.parent}.")
    if path.exists():
        empty = path.is_file() and path.stat().st_size == 0
        if not (empty or starts_as_safetensors(path)):  # such as the text that it was trained on
            raise FileExistsError(f"{path} exists and is not a model; choose another name.")
        if not (empty or overwrite or _is_ours(path)):
            raise FileExistsError(
                f"{path} is a safetensors file that model.save did not write; "
                "choose another name, or pass overwrite=True to replace it."
            )
        if not os.access(path, os.W_OK):
            raise PermissionError(f"{path} is read-only; choose another name.")
