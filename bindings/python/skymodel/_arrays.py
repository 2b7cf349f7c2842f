"""Users' arrays, as the addresses and strides that the library works on."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core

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


def numbers(values: ArrayLike, name: str, kinds: str = "biuf") -> NDArray[Any]:
    """Refuses what NumPy would silently strip of its unit, its mask or its imaginary part."""
    if getattr(values, "unit", None) is not None:
        raise TypeError(f"{name} has a unit; give plain numbers in radians, Jy, Hz or metres")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them or leave them out")
    array = np.asarray(values)
    if array.dtype.kind not in kinds:
        wanted = "numbers" if "c" in kinds else "real numbers"
        raise TypeError(f"{name} must be {wanted}, not {array.dtype}")
    return array


def span_of(array: NDArray[Any]) -> Span:
    return Span(array.ctypes.data, array.shape, array.strides, str(array.dtype), array)


def gpu_of(array: Any) -> int | None:
    """None for the host's memory."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, gpu = array.__dlpack_device__()
    if kind not in _ON_THE_HOST + _ON_A_GPU:
        raise ValueError(f"an array is on DLPack's device {kind}; only the CPU and CUDA will do")
    return int(gpu) if kind in _ON_A_GPU else None


def _exported(array: Any, name: str, writable: bool, stream: int | None) -> Span:
    # The array's library makes the stream wait for the work that it has queued on the array.
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # Before DLPack 1.0.
        capsule = array.__dlpack__(stream=stream)
    fields = _core.open_capsule(capsule, writable)
    if fields is None:
        raise ValueError(f"{name} is read-only")
    return Span(*fields)


def _in_place(array: Any, name: str) -> Span:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} is changed in place, so it must be an array")
    if getattr(array, "unit", None) is not None:
        raise TypeError(f"{name} has a unit; give plain numbers in Jy")
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if not array.flags.aligned:
        raise ValueError(f"{name} is not aligned for {array.dtype}")
    return span_of(array)


def _converted(values: NDArray[Any], name: str, dtype: str) -> NDArray[Any]:
    with np.errstate(invalid="ignore"):
        result = values.astype(dtype)
    if dtype == "int32" and (result != values).any():
        raise ValueError(f"{name} must be whole numbers that fit in int32")
    return result


def borrow(array: Any, name: str, stream: int | None = None, *, writable: bool = False) -> Span:
    """The array's own memory, or a copy of one on the host that is only read and would not do."""
    axes, dtypes = _ROLES[name]
    if stream is None and gpu_of(array) is not None:
        raise ValueError(f"{name} must be in host memory")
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
        raise TypeError(f"{name} is {span.dtype}; it must be {' or '.join(dtypes)}")
    if len(span.shape) != len(axes):
        raise ValueError(f"{name} has the shape {span.shape}; it must be [{', '.join(axes)}]")
    return span


def apply(
    operation: Callable[[Block], None],
    uvw: Array | ArrayLike,
    data: Array,
    flags: Array | ArrayLike | None = None,
    intervals: Array | ArrayLike | None = None,
    times: Array | ArrayLike | None = None,
    antenna1: Array | ArrayLike | None = None,
    antenna2: Array | ArrayLike | None = None,
    uvw_to_metres: float = 1.0,
    first_channel: int = 0,
) -> None:
    """Changes `data` wherever it is, and waits for that."""
    gpu = gpu_of(data)
    optional = dict(
        flags=flags, intervals=intervals, times=times, antenna1=antenna1, antenna2=antenna2
    )
    given = {name: array for name, array in optional.items() if array is not None}
    for name, array in (("uvw", uvw), *given.items()):
        if gpu_of(array) != gpu:
            raise ValueError(f"{name} and data must be on the same device")
    # Held here, since a GPU reads the arrays after `work` has returned.
    blocks = []

    def work(stream: int | None) -> None:
        block = Block(
            borrow(uvw, "uvw", stream),
            borrow(data, "data", stream, writable=True),
            uvw_to_metres,
            first_channel,
            stream,
            **{name: borrow(array, name, stream) for name, array in given.items()},
        )
        blocks.append(block)
        operation(block)

    if gpu is None:
        work(None)
    else:
        _core.in_new_stream(gpu, work)
