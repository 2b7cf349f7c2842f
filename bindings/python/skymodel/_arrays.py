"""Users' arrays, as the addresses and strides that the library works on."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._messages import bad_type, bad_value, warn
from skymodel._units import has_unit, numbers

# DLPack's codes for plain and pinned memory, and for that of a GPU and managed memory.
_ON_THE_HOST = (1, 3)
_ON_A_GPU = (2, 13)


class Array(Protocol):
    """An array of NumPy, CuPy, PyTorch or any other library that has DLPack."""

    def __dlpack_device__(self) -> tuple[int, int]: ...


class Span(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # In bytes.
    dtype: str
    owner: object


class Block(NamedTuple):
    uvw: Span
    data: Span
    uvw_to_metres: float
    first_channel: int
    stream: int | None = None
    flags: Span | None = None
    weights: Span | None = None
    intervals: Span | None = None
    times: Span | None = None
    antenna1: Span | None = None
    antenna2: Span | None = None


class _Role(NamedTuple):
    axes: tuple[str, ...]
    dtypes: tuple[str, ...]  # A list is converted to the first.


_SAMPLES = ("row", "channel", "correlation")
_ROLES = {
    "uvw": _Role(("row", "3"), ("float64", "float32")),
    "data": _Role(_SAMPLES, ("complex128", "complex64")),
    "flags": _Role(_SAMPLES, ("bool", "uint8")),
    "weights": _Role(_SAMPLES, ("float32",)),
    "pixels": _Role(("y", "x"), ("float64",)),
    "intervals": _Role(("row",), ("float64",)),
    "times": _Role(("row",), ("float64",)),
    "antenna1": _Role(("row",), ("int32",)),
    "antenna2": _Role(("row",), ("int32",)),
}


def span_of(array: NDArray[Any]) -> Span:
    return Span(array.ctypes.data, array.shape, array.strides, str(array.dtype), array)


def gpu_of(array: Any) -> int | None:
    """None for the host's memory."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, gpu = array.__dlpack_device__()
    if kind not in _ON_THE_HOST + _ON_A_GPU:
        raise bad_value(f"an array is on DLPack's device {kind}; only the CPU and CUDA will do")
    return int(gpu) if kind in _ON_A_GPU else None


def _exported(array: Any, name: str, writable: bool, stream: int | None) -> Span:
    # The array's library makes the stream wait for the work that it has queued on the array.
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # Before DLPack 1.0.
        capsule = array.__dlpack__(stream=stream)
    fields = _core.open_capsule(capsule, writable)
    if fields is None:
        raise bad_value(f"{name} is read-only")
    return Span(*fields)


def _in_place(array: Any, name: str) -> Span:
    if not isinstance(array, np.ndarray):
        raise bad_type(f"{name} is changed in place, so it must be an array")
    if (unit := getattr(array, "unit", None)) is not None and unit != "Jy":
        raise bad_type(f"{name} is changed in place, so its unit must be Jy, and not '{unit}'")
    if not array.flags.writeable:
        raise bad_value(f"{name} is read-only")
    if not array.flags.aligned:
        raise bad_value(f"{name} is not aligned for {array.dtype}")
    return span_of(array)


def _converted(values: NDArray[Any], name: str, dtype: str) -> NDArray[Any]:
    with np.errstate(invalid="ignore"):
        result = values.astype(dtype)
    if dtype == "int32" and (result != values).any():
        raise bad_value(f"{name} must be whole numbers that fit in int32")
    return result


def borrow(array: Any, name: str, stream: int | None = None, *, writable: bool = False) -> Span:
    """The array's own memory, or a copy of one on the host that is only read and would not do."""
    axes, dtypes = _ROLES[name]
    if stream is None and gpu_of(array) is not None:
        raise bad_value(f"{name} must be in host memory")
    foreign = hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray)
    if stream is not None or (writable and foreign):
        span = _exported(array, name, writable, stream)
    elif writable:
        span = _in_place(array, name)
    else:
        values = numbers(array, name, "biufc" if name == "data" else "biuf")
        usable = str(values.dtype) in dtypes and values.flags.aligned
        span = span_of(values if usable else _converted(values, name, dtypes[0]))
    if span.dtype not in dtypes:
        raise bad_type(f"{name} is {span.dtype}; it must be {' or '.join(dtypes)}")
    if len(span.shape) != len(axes):
        raise bad_value(f"{name} has the shape {span.shape}; it must be [{', '.join(axes)}]")
    return span


def borrow_uvw(uvw: Any, uvw_to_metres: float, stream: int | None = None) -> Span:
    if uvw_to_metres != 1 and has_unit(uvw):
        raise bad_value("uvw has a unit, so it needs no uvw_to_metres")
    return borrow(uvw, "uvw", stream)


def start_of(data: Span, first_channel: int | None, channels: int) -> int:
    """The plan's channel that a block begins with."""
    if first_channel is None and 0 < data.shape[1] < channels:
        warn(
            "first-channel",
            f"data has {data.shape[1]} of the observation's {channels} channels, and they are "
            "taken as its first; give first_channel to say which they are",
        )
    return 0 if first_channel is None else first_channel


def apply(
    operation: Callable[[Block], None],
    channels: int,
    uvw: Array | ArrayLike,
    data: Array,
    flags: Array | ArrayLike | None = None,
    intervals: Array | ArrayLike | None = None,
    times: Array | ArrayLike | None = None,
    antenna1: Array | ArrayLike | None = None,
    antenna2: Array | ArrayLike | None = None,
    uvw_to_metres: float = 1.0,
    first_channel: int | None = None,
) -> None:
    """Changes `data` wherever it is, and waits for that."""
    gpu = gpu_of(data)
    optional = dict(
        flags=flags, intervals=intervals, times=times, antenna1=antenna1, antenna2=antenna2
    )
    given = {name: array for name, array in optional.items() if array is not None}
    for name, array in (("uvw", uvw), *given.items()):
        if gpu_of(array) != gpu:
            raise bad_value(f"{name} and data must be on the same device")
    # Held here, since a GPU reads the arrays after `work` has returned.
    blocks = []

    def work(stream: int | None) -> None:
        block = Block(
            borrow_uvw(uvw, uvw_to_metres, stream),
            samples := borrow(data, "data", stream, writable=True),
            uvw_to_metres,
            start_of(samples, first_channel, channels),
            stream,
            **{name: borrow(array, name, stream) for name, array in given.items()},
        )
        blocks.append(block)
        operation(block)

    if gpu is None:
        work(None)
    else:
        _core.in_new_stream(gpu, work)
