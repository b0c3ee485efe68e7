"""Traces a PyTorch function or module into a formula."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode

from conform.arguments import Arguments, flattened, is_parameter, keys_of, state_of
from conform.calls import Signature
from conform.devices import named
from conform.errors import UnsupportedReference
from conform.references import Expected, Part
from conform.tensors import Input, Inputs, Layout, dtype_of
from conform.torch_device import gradients, tracked
from conform.tracing.tracer import MOST_COMPUTED, Tracer
from conform.tracing.values import Formula, Value

ATTENTION = "ops.attention("
ESCAPES = {"numpy", "__array__", "tolist", "data_ptr", "__dlpack__", "__cuda_array_interface__"}


class Functions(TorchFunctionMode):  # type: ignore[misc]
    """What must be seen before PyTorch takes it apart, or never reaches an operator."""

    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_function__(self, function: Any, _: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        name = getattr(function, "__name__", "").removesuffix(".default")
        if name in ESCAPES and self._tracer.value_of(args[0]).varies:
            raise self._tracer.line().unsupported(
                f"takes its data out of PyTorch with {name}, where conform cannot follow it. "
                "Write it in PyTorch, or as a formula"
            )
        if name != "scaled_dot_product_attention":
            return function(*args, **(kwargs or {}))
        whole = self._attention(*args, **(kwargs or {}))
        with sdpa_kernel(SDPBackend.MATH):
            return function(*args, **(kwargs or {})) if whole is None else whole

    def _attention(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        attn_mask: torch.Tensor | None = None,
        dropout_p: float = 0,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
    ) -> torch.Tensor | None:
        """The stock operator, if it takes this call and no gradient is needed."""
        tensors = {"q": query, "k": key, "v": value} | ({} if attn_mask is None else {"mask": attn_mask})
        if (
            dropout_p
            or (torch.is_grad_enabled() and any(each.requires_grad for each in tensors.values()))
            or not query.ndim == key.ndim == value.ndim == 4
            or query.shape[: 1 if enable_gqa else 2] != key.shape[: 1 if enable_gqa else 2]
            or key.shape[:2] != value.shape[:2]
            or any(
                each.dtype not in (query.dtype, torch.bool) or type(each) is not torch.Tensor
                for each in tensors.values()
            )
        ):
            return None
        attrs = ({"causal": "top_left"} if is_causal else {}) | (
            {} if scale is None else {"scale": float(scale)}
        )
        template = f"{ATTENTION}{', '.join([*tensors, *(f'{name}={name}' for name in attrs)])})"
        result = query.new_empty((*query.shape[:3], value.shape[3]))
        operands = {name: self._tracer.value_of(each) for name, each in tensors.items()} | attrs
        like = Value("", {}, result.dtype, tuple(result.shape), "attention")
        self._tracer.memory.add(result, self._tracer.make(template, operands, like))
        self._tracer.work += query.shape[:3].numel() * key.shape[2] * 16
        return result


def stand_in(tensor: Input) -> torch.Tensor:
    device = tensor.device.removeprefix("torch:") if tensor.device.startswith("torch:") else "cpu"
    dtype, shape, _, _ = tensor.layout
    if not dtype.is_float:
        return torch.from_numpy(tensor.bits.values.copy()).to(device)
    make = torch.empty if device == "cpu" and tensor.layout.count > MOST_COMPUTED else torch.zeros
    return make(shape, dtype=getattr(torch, dtype.long_name), device=device)


def constant_namer(function: Any) -> Callable[[torch.Tensor], str]:
    known = state_of(function)
    with suppress(TypeError, ValueError):
        variables = inspect.getclosurevars(function)
        known |= {**variables.globals, **variables.nonlocals}
    return lambda tensor: next((name for name, each in known.items() if each is tensor), "constant")


class Trace:
    def __init__(
        self, function: Any, name: str, arguments: Arguments, inputs: Inputs, differentiated: Sequence[str]
    ) -> None:
        self._name = name
        function = getattr(function, "_orig_mod", getattr(function, "_torchdynamo_orig_callable", function))
        self._tracer = tracer = Tracer(constant_namer(function), isinstance(function, torch._ops.OpOverload))
        self.incoming: dict[str, tuple[Layout, str]] = {}
        self._inputs: dict[str, Value] = {}
        self._parameters = [name for name, each in state_of(function).items() if is_parameter(each)]
        with torch.inference_mode(False), torch.enable_grad():
            tensors = {each: self._add_input(each, stand_in(inputs[each])) for each in inputs}
            with sdpa_kernel(SDPBackend.MATH), tracer:
                leaves = []
                for each in differentiated:
                    tensors[each], leaf = tracked(tensors[each])
                    leaves.append(leaf)
                with Functions(tracer):
                    returned = arguments.call(function, tensors)
                self._finish(returned, tensors, dict(zip(differentiated, leaves, strict=True)), inputs)

    def _add_input(self, name: str, tensor: torch.Tensor) -> torch.Tensor:
        value = Value("", {}, tensor.dtype, tuple(tensor.shape), name, varies=tensor.is_floating_point())
        self._inputs[name] = value
        self._tracer.memory.add(tensor, value)
        return tensor

    def _finish(self, result: Any, tensors: dict[str, Any], leaves: dict[str, Any], inputs: Inputs) -> None:
        tracer, returned, keys = self._tracer, flattened(result), keys_of(result)
        if wrong := [each for each in returned if not isinstance(each, torch.Tensor)]:
            raise UnsupportedReference(
                f"the reference returns a Python {type(wrong[0]).__name__}, not a tensor"
            )
        updated = [name for name, each in tensors.items() if tracer.value_of(each) is not self._inputs[name]]
        updated = [name for name in updated if name not in self._parameters]
        kept = [each for each in returned if not any(each is tensors[name] for name in updated)]
        if not kept and not updated:
            raise UnsupportedReference(
                "the reference returns nothing and changes no input, so there is nothing to check"
            )
        labels = keys if len(keys) == len(kept) else range(len(kept))
        names = ["output"] if len(kept) == 1 else [f"output {label}" for label in labels]
        outputs = [*kept, *(tensors[name] for name in updated)]
        self._groups = [dict(zip([*names, *updated], map(tracer.value_of, outputs), strict=True))]
        # As `Reference.view_sources` numbers them, but by what PyTorch itself returned.
        storages = {StorageWeakRef(each.untyped_storage()): 0 for each in tensors.values()}
        self.view_sources = [
            storages.setdefault(StorageWeakRef(each.untyped_storage()), i + 1) for i, each in enumerate(kept)
        ]
        roots = {
            i: f"grad_{name}".replace(" ", "_")
            for i, name in enumerate([*names, *updated])
            if outputs[i].requires_grad and leaves
        }
        self.signature = Signature(
            names, updated, list(leaves), list(roots.items()), len(kept) < len(returned), keys
        )
        if not leaves:
            return
        if not roots:
            raise ValueError("grad=True, but no output of the reference has a gradient")
        incoming = []
        for i, name in roots.items():
            incoming.append(self._add_input(name, outputs[i].new_zeros(outputs[i].shape)))
            self.incoming[name] = (
                Layout.dense(dtype_of(outputs[i].dtype, name), outputs[i].shape),
                f"torch:{outputs[i].device}",
            )
        found = gradients([outputs[i] for i in roots], list(leaves.values()), incoming)
        self._groups.append(
            {f"{name}.grad": tracer.value_of(each) for name, each in zip(leaves, found, strict=True)}
        )

    def _with_its_dtype(self, output: Value, first: torch.dtype | None) -> Value:
        """A formula's output that ends in no cast has the dtype of the first float input."""
        if output.template == "cast(x, type)" or output.dtype == first or not output.dtype.is_floating_point:
            return output
        return replace(self._tracer.cast(output, output.dtype), line=output.line)

    def _part(self, outputs: Mapping[str, Value], axes: Mapping[int, str] | None = None) -> Part:
        has_gradients = any(re.search(r"\.grad($|\[)", name) for name in outputs)
        inputs = [value for name, value in self._inputs.items() if has_gradients or name not in self.incoming]
        only, *others = outputs.values()
        tensors = [each for each in only.operands.values() if isinstance(each, Value)]
        if not others and only.template.startswith(ATTENTION) and tensors == inputs:
            attrs = {name: each for name, each in only.operands.items() if not isinstance(each, Value)}
            return Part.stock("attention", [*(each.name for each in inputs), None][:4], attrs, list(outputs))
        first = next((each.dtype for each in inputs if each.dtype.is_floating_point), None)
        values = [self._with_its_dtype(value, first) for value in outputs.values()]
        formula = Formula(values, inputs, axes or {})
        names = [self._constant_names.get(value, value.name) for value in formula.inputs]
        specs = {text: {"dtype": dtype_of(value.dtype, text).name} for value, text in formula.inputs.items()}
        for value, text in formula.inputs.items() if axes is not None else ():
            named = axes if axes and value not in self._tracer.constants else {}
            specs[text]["shape"] = " ".join(str(named.get(size, size)) for size in value.shape)
        entry = {"name": self._name, "inputs": specs, "eager": True}
        origins = [(line.place, str(line)) for _, line in formula.lines]
        return Part.formula(entry, formula.text, origins, names, {}, list(outputs))

    @functools.cached_property
    def _constant_names(self) -> dict[Value, str]:
        names: dict[Value, str] = {}
        for i, value in enumerate(self._tracer.constants):
            names[value] = (
                f"{value.name} ({i})" if value.name in (*self._inputs, *names.values()) else value.name
            )
        return names

    @property
    def only_echoes(self) -> bool:
        """Its outputs are what PyTorch's own kernel gave."""
        return self._tracer.computed.issuperset(self._groups[0].values())

    def sampled(self, index: int, boxes: Mapping[str, Sequence[str]]) -> Part:
        """A part that computes only these subscripts of its outputs."""
        outputs = {}
        for name, value in self._groups[index].items():
            for box in boxes[name]:
                outputs[f"{name}[{box}]"] = Value(
                    f"x[{box}]", {"x": value}, value.dtype, (), "sample", value.line
                )
        return self._part(outputs)

    def with_axes(self, index: int, axes: Mapping[int, str]) -> Part:
        """A part whose formula has these names in place of the extents in its shapes."""
        return self._part(self._groups[index], axes)

    def _warnings(self, used: Collection[str | None]) -> list[str]:
        found = [
            f"the reference writes to a tensor that is not an input, which was not checked: {line}"
            for line in self._tracer.foreign_writes
        ]
        trained = [
            name
            for value, tensor in self._tracer.constants.items()
            if tensor.requires_grad and (name := self._constant_names[value]) in used
        ]
        if trained and self.signature.differentiated:
            found.append(
                f"the gradients of {', '.join(trained)} were not checked. Pass them as inputs, or make both "
                "sides modules with the same parameters"
            )
        return found

    def expected(self) -> Expected:
        parts = [self._part(group) for group in self._groups]
        used = {name for part in parts for name in part.inputs}
        constants = {
            name: replace(
                named(f"torch:{tensor.device}").capture(tensor, name), about="a constant of the reference"
            )
            for value, tensor in self._tracer.constants.items()
            if (name := self._constant_names[value]) in used
        }
        return Expected(
            self.signature,
            parts,
            constants,
            self.incoming,
            self._tracer.work,
            self._tracer.longest_reduction,
            self,
            self._warnings(used),
        )
