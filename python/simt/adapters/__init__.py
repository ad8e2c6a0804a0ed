"""One adapter for each framework, which is loaded only if the program imports that framework."""

from simt import import_hook

# Each row has a framework's module, and the module that defines its `ADAPTER`.
_ADAPTERS = {
    "cuda.bindings": "simt.adapters.cuda_bindings",
    "cuda.core": "simt.adapters.cuda_core",
    "cupy": "simt.adapters.cupy",
    "numba.cuda": "simt.adapters.numba",
    "pycuda": "simt.adapters.pycuda",
    "torch": "simt.adapters.pytorch",
    "triton": "simt.adapters.triton",
}


def frameworks() -> list[str]:
    return list(_ADAPTERS)


def install() -> None:
    for framework, adapter in _ADAPTERS.items():
        watch(framework, adapter)


def watch(framework: str, adapter: str) -> None:
    def attach() -> None:
        from importlib import import_module

        import_module(adapter).ADAPTER.attach(framework)

    import_hook.before_import(framework, attach)
