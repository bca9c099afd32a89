"""Reads arrays and DataFrames as checked batches of rows."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basis.v1.data_pb2 import Schema


@dataclass(frozen=True, eq=False)
class Rows:
    """Features with what goes beside them.

    Each of the others has an entry for each row, matched by position, or is the name of a column
    of features (for targets, also a list of names), which is then no feature.

    Attributes:
        features: A two-dimensional array or a DataFrame. One dimension means one column.
        targets: The outputs to learn.
        labels: The classes, which travel as text.
        weights: A weight of 2 counts as the row twice.
        ids: Names for the rows, which are never fitted.
    """

    features: ArrayLike
    targets: ArrayLike | None = None
    labels: ArrayLike | None = None
    weights: ArrayLike | None = None
    ids: ArrayLike | None = None


Data: TypeAlias = ArrayLike | Rows | Iterable[ArrayLike | Rows]


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows of sound shape. The numbers keep their type until they are sent, so a memory map stays one."""

    schema: Schema
    features: NDArray[Any]
    targets: NDArray[Any] | None
    weights: NDArray[Any] | None
    labels: list[str]
    ids: list[str]


def is_whole(data: Data) -> bool:
    """Tell one table, which may be a list of rows, from a series of tables."""
    if isinstance(data, list | tuple):
        return not (data and (isinstance(data[0], Rows) or getattr(data[0], "ndim", 0) == 2))
    return hasattr(data, "__array__") or not isinstance(data, Iterable)


def read(data: Any, wanted: Sequence[str] = ()) -> tuple[Schema, Iterator[Batch]]:
    """Return the names of the columns, and the batches. Of a DataFrame that has all the wanted columns, take those."""
    if isinstance(data, str | os.PathLike):
        raise TypeError(f"{data!r} is not rows; read the file first, or get a stored dataset with Client.dataset")
    if is_whole(data):
        whole = _batch(data, wanted)
        return whole.schema, iter([whole])
    batches = _series(data, wanted)
    first = next(batches, None)
    return (first.schema, itertools.chain([first], batches)) if first else (Schema(), batches)


def _series(tables: Iterable[Any], wanted: Sequence[str]) -> Iterator[Batch]:
    first = None
    for number, table in enumerate(tables):
        if not isinstance(table, Rows) and np.ndim(table) != 2:
            raise ValueError(f"batch {number} is not two-dimensional; yield tables, and a single row as [row]")
        batch = _batch(table, wanted)
        if first is None:
            first = batch.schema
        if batch.schema != first:
            raise ValueError(f"batch {number} does not have the columns of the first, in their order")
        yield batch


def _batch(table: Any, wanted: Sequence[str]) -> Batch:
    rows = table if isinstance(table, Rows) else Rows(table)
    frame: Any = rows.features
    used: list[str] = []

    def column(given: Any, several: bool = False) -> Any:
        listed = several and isinstance(given, list) and given and all(isinstance(name, str) for name in given)
        if not (listed or isinstance(given, str)):
            return given
        for name in given if listed else [given]:
            if name not in _columns(frame):
                raise ValueError(f"there is no column {name!r}; pass a DataFrame that has it, or the values themselves")
            used.append(name)
        return frame[given]

    targets, labels, weights, ids = column(rows.targets, True), *map(column, (rows.labels, rows.weights, rows.ids))
    if _columns(frame):
        keep = [name for name in _columns(frame) if name not in used]
        if repeated := [name for name, count in Counter(keep).items() if count > 1]:
            raise ValueError(f"the column name {repeated[0]!r} is used twice; give the columns distinct names")
        if wanted and set(wanted) <= set(map(str, keep)) and 0 not in keep:  # positions are not names
            keep = [name for name in keep if str(name) in wanted]
        frame = frame[keep]
    batch = Batch(
        Schema(
            features=map(str, _columns(frame)),
            targets=[_name(targets)] if _name(targets) else map(str, _columns(targets)),
            label=_name(labels),
            weight=_name(weights),
            id=_name(ids),
        ),
        numbers(frame, "features"),
        None if targets is None else numbers(targets, "targets"),
        None if weights is None else _single(numbers(weights, "weights"), "weights"),
        [] if labels is None else texts(labels, "labels"),
        [] if ids is None else texts(ids, "ids"),
    )
    for role, given in ("targets", targets), ("labels", labels), ("weights", weights), ("ids", ids):
        if given is not None and len(given) != len(batch.features):
            raise ValueError(f"{role} has {len(given)} rows and features has {len(batch.features)}")
    return batch


def _columns(frame: Any) -> list[Any]:
    return list(getattr(frame, "columns", ()))


def _name(series: Any) -> str:
    name = getattr(series, "name", None)
    return name if isinstance(name, str) else ""  # on a DataFrame, it may be a column called "name"


def numbers(given: Any, role: str) -> NDArray[Any]:
    """Return real numbers in two dimensions. Missing values become NaN, which the server refuses."""
    if _columns(given):
        for name, dtype in given.dtypes.items():
            if dtype.kind not in "biuf":
                raise ValueError(
                    f"column {name!r} holds {dtype}, not numbers; drop it, or make it labels or ids in Rows"
                )
        if len(set(given.dtypes)) > 1 or not isinstance(given.dtypes.iloc[0], np.dtype):
            given = given.to_numpy(dtype=np.float64, na_value=np.nan)
    if np.ma.is_masked(given):
        given = given.astype(np.float64).filled(np.nan)
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{role} must be a dense array of real numbers, not of {array.dtype}")
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        raise ValueError(f"{role} must have rows of at least one column, not the shape {array.shape}")
    return array[:, None] if array.ndim == 1 else array


def texts(given: Any, role: str) -> list[str]:
    """Return each value as text, with 1.0 as "1", so that a class has one name whatever its type."""
    values = _single(np.ma.filled(np.ma.asarray(given, dtype=object), np.nan), role).tolist()
    for row, value in enumerate(values):
        # NaN and NaT differ from themselves, and pandas' NA does not even say that.
        if value is None or not isinstance(same := value == value, bool | np.bool_) or not same:
            raise ValueError(f"{role}: row {row} is missing; drop the row, or fill it in")
    return [str(int(v)) if isinstance(v, float | np.floating) and v.is_integer() else str(v) for v in values]


def _single(array: NDArray[Any], role: str) -> NDArray[Any]:
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{role} must have one value for each row, not the shape {array.shape}")
    return array.ravel()
