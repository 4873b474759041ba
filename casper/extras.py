"""Says which extra a missing package comes with."""

from importlib.util import find_spec

from casper.errors import InputError

_MODULES = {
    "graph": ("sklearn", "torch", "torch_geometric", "gensim", "lightgbm", "xgboost"),
    "train": ("torch", "accelerate", "datasets", "onnxscript", "sklearn", "transformers"),
}


def require_extras(*extras: str) -> None:
    """Call it before the imports, so that nothing is half done."""
    if missing := [name for extra in extras for name in _MODULES[extra] if not find_spec(name)]:
        install = f"pip install '.[{','.join(extras)}]'"
        raise InputError(f"this needs {missing[0]}; in the project's folder, run: {install}")
