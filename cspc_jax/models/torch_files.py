"""The tensors of a `pytorch_model.bin`, read without PyTorch and without running anything in it.

Such a file is a pickle, which could call any function. Ours knows a few names, all of our own.
"""

import collections
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
from jaxtyping import Shaped

from cspc_jax.errors import CspcError
from cspc_jax.models.weights import Weights

_DTYPES = {
    "FloatStorage": np.float32,
    "DoubleStorage": np.float64,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "ByteStorage": np.uint8,
    "BoolStorage": np.bool_,
}


class _View(NamedTuple):
    storage: str
    offset: int  # This and the strides count items.
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]):
        super().__init__(file)
        self.dtypes: dict[str, np.dtype] = {}  # Of each storage.

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _DTYPES:
            return name
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *parts: _View(*parts[:4])
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        raise CspcError(
            f"The weights' file holds {module}.{name}, which is no tensor. It is not run."
        )

    def persistent_load(self, pid: Any) -> str:
        _, kind, key, *_ = pid
        self.dtypes[key] = np.dtype(_DTYPES[kind])
        return key


def read_torch_file(path: Path) -> Weights:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            root = archive.namelist()[0].partition("/")[0]
            unpickler = _Unpickler(archive.open(f"{root}/data.pkl"))
            return _arrays(
                unpickler.load(), unpickler, lambda key: archive.read(f"{root}/data/{key}")
            )
    with path.open("rb") as file:  # Before PyTorch 1.6: five pickles, then each storage.
        for _ in ("magic number", "protocol", "system"):
            _Unpickler(file).load()
        views, storages = (unpickler := _Unpickler(file)).load(), {}
        for key in _Unpickler(file).load():
            count = int.from_bytes(file.read(8), "little")
            storages[key] = file.read(count * unpickler.dtypes[key].itemsize)
        return _arrays(views, unpickler, storages.__getitem__)


def _arrays(
    views: dict[str, _View], unpickler: _Unpickler, read: Callable[[str], bytes]
) -> Weights:
    def array(view: _View) -> Shaped[np.ndarray, "..."]:
        dtype = unpickler.dtypes[view.storage]
        strides = [stride * dtype.itemsize for stride in view.strides]
        # NumPy refuses a view that reaches beyond its buffer.
        return np.ndarray(
            view.shape, dtype, read(view.storage), view.offset * dtype.itemsize, strides
        )

    return {name: array(view) for name, view in views.items()}
