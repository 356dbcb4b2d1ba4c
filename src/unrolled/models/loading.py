"""A language model from its file, which is believed in nothing until it has been checked."""

import json
import os
from itertools import islice
from typing import Any

from unrolled import _require as require
from unrolled.models import blueprint
from unrolled.models.language_model import LanguageModel
from unrolled.models.saving import FORMAT, checksum, require_finite, starts_as_safetensors


def load_model(path: str | os.PathLike[str]) -> LanguageModel:
    """The model that `model.save(path)` wrote. The file holds no code, and none is run."""
    from safetensors import SafetensorError, safe_open

    path = require.path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a saved model.")
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if not starts_as_safetensors(path):
        raise ValueError(f"{path} is not a saved model: it is empty or another kind of file.")
    try:
        opened = safe_open(path, "numpy")
    except SafetensorError:
        raise ValueError(f"{path} is cut off or damaged; copy or save it again.") from None
    with opened as file:
        version = (file.metadata() or {}).get("unrolled.format")
        if version is None:
            raise ValueError(f"{path} is a safetensors file, but model.save did not write it.")
        if version.isdecimal() and len(version) < 9 and int(version) > FORMAT:
            raise ValueError(
                f"{path} is in format {version}, and this release of unrolled reads up to "
                f"format {FORMAT}; install a newer one."
            )
        try:
            return _read(file)
        except ValueError as error:
            cause = str(error).rstrip(".")
            raise ValueError(f"{path} was damaged or changed after saving: {cause}.") from None


def _read(file: Any) -> LanguageModel:
    """Hold every claim to the tensors that are really there, and only then build anything."""
    metadata, names = file.metadata(), file.keys()
    description = metadata.get("unrolled.model", "")
    try:
        plan = json.loads(description)
    except (ValueError, RecursionError):
        raise ValueError("its description is not JSON") from None
    blueprint.check(plan)
    if metadata["unrolled.format"] != str(blueprint.format_of(plan["kind"])):
        raise ValueError("its format version is not that of its kind")

    code = {"float32": "F32", "float64": "F64"}[plan["dtype"]]
    wanted = islice(blueprint.shapes(plan), len(names) + 1)  # it may claim a billion layers
    headers = {name: file.get_slice(name) for name in names}
    found = {name: (tuple(h.get_shape()), h.get_dtype()) for name, h in headers.items()}
    if found != {name: (shape, code) for name, shape in wanted}:
        raise ValueError("its tensors are not the ones that it describes")

    tensors = {name: file.get_tensor(name) for name in names}
    if metadata.get("unrolled.sha256") != checksum(description, tensors):
        raise ValueError("its contents do not match their checksum")
    require_finite(tensors)
    model = LanguageModel(*blueprint.parts(plan), seed=0)
    for name, parameter in model.named_parameters().items():
        parameter.value[...] = tensors[name]
    return model
