"""The phases of --annotate.

Classes and modules are patched, and a model keeps nothing of ours between calls, so it pickles,
copies and scripts as before. When torch.compile traces a wrapper, it sees only the original call.
"""

from __future__ import annotations

import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from types import CodeType, MethodType
from typing import Any

from ._compiler import is_compiling
from ._native import Phase
from ._patches import Patches

Function = Callable[..., Any]

_DATA = "torch.utils.data"
_PYG = "torch_geometric.loader"
_PHASES = (
    ("torch.autograd", "_engine_run_backward", "backward"),
    (f"{_DATA}.dataloader", "DataLoader.__iter__", "loader start"),
    (f"{_DATA}.dataloader", "_BaseDataLoaderIter.__next__", "data loading"),
    (f"{_DATA}._utils.fetch", "_MapDatasetFetcher.fetch", "fetch batch"),
    (f"{_DATA}._utils.fetch", "_IterableDatasetFetcher.fetch", "fetch batch"),
    (f"{_PYG}.node_loader", "NodeLoader.collate_fn", "sampling"),
    (f"{_PYG}.node_loader", "NodeLoader.filter_fn", "gather features"),
    (f"{_PYG}.link_loader", "LinkLoader.collate_fn", "sampling"),
    (f"{_PYG}.link_loader", "LinkLoader.filter_fn", "gather features"),
    (f"{_PYG}.cluster", "ClusterLoader._collate", "sampling"),
    (f"{_PYG}.graph_saint", "GraphSAINTSampler.__getitem__", "sampling"),
    (f"{_PYG}.neighbor_sampler", "NeighborSampler.sample", "sampling"),
    (f"{_PYG}.random_node_loader", "RandomNodeLoader.collate_fn", "sampling"),
    (f"{_PYG}.shadow", "ShaDowKHopSampler.__collate__", "sampling"),
    ("dgl.dataloading.dataloader", "CollateWrapper.__call__", "sampling"),
    ("dgl.dataloading.dataloader", "_PrefetchingIter.__next__", "graph loading"),
    ("dgl.core", "invoke_edge_udf", "message"),
    ("dgl.core", "invoke_gsddmm", "message"),
    ("dgl.core", "invoke_udf_reduce", "aggregate"),
    ("dgl.core", "invoke_gspmm", "message and aggregate"),
    ("dgl.core", "invoke_node_udf", "update"),
)
_PYG_STEPS = ("message", "aggregate", "message_and_aggregate", "update", "edge_update")


class _Loan:
    """The steps that a PyG layer has from us, for as long as any thread is calling it."""

    def __init__(self) -> None:
        self.calls = 0
        self.methods: dict[str, MethodType] = {}


torch: Any = None
_message_passing: type | tuple[()] = ()
_swap_compiler: Callable[[object], object] | None = None
_module_phases: dict[int, Phase] = {}  # By id, as a module need not be hashable.
_named_parents: set[int] = set()
_loans: dict[int, _Loan] = {}


def install(patches: Patches) -> None:
    patches.when_imported("torch.nn.modules.module", _note_torch)
    patches.when_imported("torch._dynamo.eval_frame", _hide_from_dynamo)
    patches.when_imported("torch_geometric.nn.conv.message_passing", _note_pyg)
    patches.wrap("torch.nn.modules.module", "Module._call_impl", _module_call)
    patches.when_imported("torch.optim.optimizer", functools.partial(_annotate_optimizers, patches))
    for module, path, name in _PHASES:
        patches.wrap(module, path, functools.partial(_within, Phase(name)))


def _note_torch(_: object) -> None:
    global torch
    torch = sys.modules["torch"]


def _note_pyg(module: Any) -> None:
    global _message_passing
    _message_passing = module.MessagePassing


def _within(phase: Phase, function: Function) -> Function:
    def in_phase(*args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return function(*args, **kwargs)
        with phase:
            return function(*args, **kwargs)

    return in_phase


def _annotate_optimizers(patches: Patches, module: Any) -> None:
    """PyTorch hooks a class's `step` with its first instance, which a notebook may have made."""
    wrapped: set[type] = set()

    def wrap_step(kind: type) -> None:
        if kind not in wrapped and getattr(vars(kind).get("step"), "hooked", False):
            wrapped.add(kind)
            patches.replace(kind, "step", functools.partial(_within, Phase("optimizer step")))

    def and_wrapping(hook_step: Function) -> Function:
        def patch_step_function(self: object) -> None:
            hook_step(self)
            wrap_step(type(self))

        return patch_step_function

    patches.replace(module.Optimizer, "_patch_step_function", and_wrapping)
    kinds = [module.Optimizer]
    for kind in kinds:
        kinds += kind.__subclasses__()
        wrap_step(kind)


def _module_call(call: Function) -> Function:
    # PyTorch passes a module's own keywords through, whatever they are called.
    def _call_impl(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return call(self, *args, **kwargs)
        phase, loan = _prepare_call(self)
        try:
            with phase:
                return call(self, *args, **kwargs)
        finally:
            if loan is not None:
                _take_back(self, loan)

    return _call_impl


def _prepare_call(module: Any) -> tuple[Phase, _Loan | None]:
    """Within a compiled call, torch.compile would take up every function that we call here."""
    swap = _swap_compiler  # Another thread may import the compiler meanwhile.
    compiler = swap(None) if swap else None
    try:
        has_steps = compiler is None and isinstance(module, _message_passing)
        return _phase_of(module), _lend_steps(module) if has_steps else None
    finally:
        if swap:
            swap(compiler)


def _phase_of(module: Any) -> Phase:
    if id(module) not in _named_parents:
        _name(module, type(module).__name__)
        _named_parents.add(id(module))
        for path, child in _called_children(module, ""):
            _name(child, f"{path} ({type(child).__name__})")
    return _module_phases[id(module)]


def _name(module: Any, name: str) -> None:
    if id(module) not in _module_phases:
        _module_phases[id(module)] = Phase(name)
        weakref.finalize(module, _forget, id(module))


def _forget(module: int) -> None:
    _module_phases.pop(module, None)
    _named_parents.discard(module)


def _called_children(module: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, child in list(vars(module).get("_modules", {}).items()):
        if isinstance(child, (torch.nn.ModuleList, torch.nn.ModuleDict)):
            yield from _called_children(child, f"{prefix}{name}.")
        elif isinstance(child, torch.nn.Module):
            yield prefix + name, child


def _lend_steps(layer: Any) -> _Loan:
    """Only during calls: TorchScript and PyG read the source and globals of the class's methods."""
    own, loan = vars(layer), _loans.setdefault(id(layer), _Loan())
    loan.calls += 1
    for name in _PYG_STEPS:
        method = getattr(layer, name, None)
        if name not in own and isinstance(method, MethodType) and method.__self__ is layer:
            own[name] = loan.methods[name] = MethodType(_step(name, method.__func__), layer)
    return loan


def _take_back(layer: Any, loan: _Loan) -> None:
    loan.calls -= 1
    if loan.calls == 0:
        _loans.pop(id(layer), None)
        for name, method in list(loan.methods.items()):
            if vars(layer).get(name) is method:
                vars(layer).pop(name, None)


@functools.lru_cache(maxsize=4096)
def _step(name: str, function: Function) -> Function:
    return functools.wraps(function)(_within(Phase(name.replace("_", " ")), function))


def _hide_from_dynamo(eval_frame: Any) -> None:
    """Else torch.compile would start its graphs at our wrappers, one cache for all modules."""
    global _swap_compiler
    _swap_compiler = torch._C._dynamo.eval_frame.set_eval_frame
    codes = [each.__code__ for each in globals().values() if _is_own_function(each)]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        eval_frame.skip_code(code)


def _is_own_function(value: object) -> bool:
    return getattr(value, "__globals__", None) is globals()
