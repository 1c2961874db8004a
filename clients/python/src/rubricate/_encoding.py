"""Turns what datasets and trainers hand over into JSON, without importing their libraries."""

import base64
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

# Arrow arrays, Arrow scalars, numpy and pandas, pydantic.
_CONVERTERS = ("to_pylist", "as_py", "tolist", "model_dump")
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def plain(value: Any) -> Any:
    """The same value in JSON's types. pandas writes a missing value as NaN or NA, so those become None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return None if math.isnan(value) else float(value)
    # Before the containers, since a null Arrow scalar passes for a Sequence and cannot be iterated.
    for name in _CONVERTERS:
        if hasattr(type(value), name):
            return plain(getattr(value, name)())
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [plain(each) for each in value]
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if any(kind.__module__ == "PIL.Image" for kind in type(value).__mro__) and hasattr(value, "save"):
        return _data_url(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to Rubricate. Give text, numbers, lists and dicts.")


def _data_url(image: Any) -> str:
    file = io.BytesIO()
    (image if image.mode in _PNG_MODES else image.convert("RGB")).save(file, format="PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def encode(value: Any) -> bytes:
    text = json.dumps(plain(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # A cut token can leave a lone surrogate. UTF-8 cannot hold one, and its backslash form is a JSON escape.
    return text.encode(errors="backslashreplace")


def query_pairs(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Options as the trainer routes read them: a list repeats its name, and a dict's fields take a dot."""
    for name, value in options.items():
        if isinstance(value, dict):
            yield from query_pairs({f"{name}.{field}": each for field, each in value.items()})
        else:
            yield from ((name, each) for each in (value if isinstance(value, list) else [value]))
