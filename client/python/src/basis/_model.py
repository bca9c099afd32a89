"""Stored models, and fits that are under way."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, Literal

import grpc
import numpy as np
from numpy.typing import NDArray

from basis import _rows, _spec, _wire
from basis._connection import Connection
from basis._errors import BasisError, FitWarning
from basis._rows import Batch, Data
from basis.v1 import model_pb2
from basis.v1 import model_service_pb2 as pb
from basis.v1.dataset_service_pb2 import Dataset

Operation = Literal["predict", "transform", "inverse", "reconstruct", "score", "class_scores", "gradient"]
OnProgress = Callable[[model_pb2.Progress], object]
_Header = pb.StreamApplyRequest.Header


class Model:
    """One fit's model, on the server.

    Once its name belongs to a later fit, its methods raise BasisError with the reason MODEL_CHANGED:
    cluster 7 of the old model is not cluster 7 of the new. Client.model gets the new one.

    Attributes:
        info: All that the server tells of it: spec, schema, classes, operations, arrays, times.
    """

    def __init__(self, connection: Connection, info: model_pb2.Model) -> None:
        self._connection = connection
        self.info = info

    def __repr__(self) -> str:
        return f"<basis.Model {self.name!r}: {self.info.algorithm}, uid {self.info.uid}>"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def report(self) -> model_pb2.Report:
        """How the fit went: converged, iterations, figures, series and warnings."""
        return self.info.report

    def array(self, name: str) -> NDArray[np.float64]:
        """Return a learned array, such as "centers", in two dimensions."""
        request = pb.ReadArrayRequest(model=self.name, model_uid=self.info.uid, array=name)
        first, *rest = self._connection.receive(self._connection.models.ReadArray, request)
        return np.concatenate([np.empty((0, first.array.columns)), *(_wire.decode(reply.rows) for reply in rest)])

    def predict(self, data: Data | Dataset) -> NDArray[Any]:
        """Return cluster numbers, classes as text, or targets: in one dimension unless there are several."""
        return self.apply(data, "predict")

    def transform(self, data: Data | Dataset) -> NDArray[Any]:
        """Return coordinates in the model's space."""
        return self.apply(data, "transform")

    def apply(
        self, data: Data | Dataset, operation: Operation | None = None, *, exclude: Sequence[int] = ()
    ) -> NDArray[Any]:
        """Return the results of an operation, by default the model's natural one, for all the rows.

        A DataFrame's columns are matched to the model's by name. For "reconstruct", exclude lists the
        components to leave out.
        """
        header = self._header(operation, exclude)
        batches = self._source(data, header)
        if not isinstance(data, Dataset) and _rows.is_whole(data):
            (batch,) = batches = list(batches)
            if len(batch.features) <= _wire.rows_per_chunk(batch):
                try:
                    return self._apply_at_once(header, batch)
                except BasisError as error:
                    if error.reason != "REPLY_TOO_LARGE":
                        raise
        return np.concatenate(list(self._results(header, batches)) or [np.empty(0)])

    def apply_batches(
        self, data: Data | Dataset, operation: Operation | None = None, *, exclude: Sequence[int] = ()
    ) -> Iterator[NDArray[Any]]:
        """Yield apply's results in order, in constant memory. They are not cut where the input's batches are."""
        header = self._header(operation, exclude)
        return self._results(header, self._source(data, header))

    def apply_to_dataset(
        self,
        data: Data | Dataset,
        operation: Operation | None = None,
        *,
        exclude: Sequence[int] = (),
        name: str = "",
        replace: bool = False,
        ttl: timedelta | None = None,
    ) -> Dataset:
        """Store apply's results on the server, beside the input's targets, labels, weights and ids."""
        header = self._header(operation, exclude)
        header.output.CopyFrom(pb.StreamApplyRequest.Output(name=name, replace=replace, ttl=ttl))
        *_, last = self._replies(header, self._source(data, header))
        return last.dataset

    def columns(self, operation: Operation | None = None) -> list[str]:
        """Return the names of the columns that an operation gives."""
        first, *_ = self._replies(self._header(operation, ()), [])
        return list(first.column_names)

    def _header(self, operation: Operation | None, exclude: Sequence[int]) -> _Header:
        chosen = _spec.enum_number(model_pb2.Operation.DESCRIPTOR, operation) if operation else None
        return _Header(
            model=self.name, model_uid=self.info.uid, operation=chosen or self.info.default_operation, exclude=exclude
        )

    def _source(self, data: Data | Dataset, header: _Header) -> Iterable[Batch]:
        """Say in the header where the rows come from, and return those that are to be sent."""
        if isinstance(data, Dataset):
            header.dataset = data.name
            return []
        takes_features = header.operation != model_pb2.OPERATION_INVERSE
        schema, batches = _rows.read(data, self.info.schema.features if takes_features else ())
        header.column_names.extend(schema.features)
        if header.HasField("output"):
            header.output.input_schema.CopyFrom(schema)
        return batches

    def _apply_at_once(self, header: _Header, batch: Batch) -> NDArray[Any]:
        request = pb.ApplyRequest(
            model=header.model,
            model_uid=header.model_uid,
            operation=header.operation,
            column_names=header.column_names,
            exclude=header.exclude,
        )
        _wire.encode(batch.features, request.features)
        return _as_array(header, self._connection.call(self._connection.models.Apply, request).result)

    def _replies(self, header: _Header, batches: Iterable[Batch]) -> Iterator[pb.StreamApplyResponse]:
        first = pb.StreamApplyRequest(header=header)
        requests = iter([first]) if header.dataset else _wire.stream(first, batches)
        return self._connection.receive(self._connection.models.StreamApply, requests)

    def _results(self, header: _Header, batches: Iterable[Batch]) -> Iterator[NDArray[Any]]:
        return (_as_array(header, reply.result) for reply in self._replies(header, batches) if reply.HasField("result"))


def _as_array(header: _Header, result: model_pb2.Result) -> NDArray[Any]:
    array = _wire.decode_result(result)
    # As a column, one target's predictions would broadcast against the truth into n x n errors.
    return array[:, 0] if header.operation == model_pb2.OPERATION_PREDICT and array.shape[1:] == (1,) else array


def fitted(connection: Connection, info: model_pb2.Model) -> Model:
    """Return a model that has just been fitted, and pass on its warnings."""
    warning: Any  # mypy takes the generated Warning for the built-in one
    for warning in info.report.warnings:
        warnings.warn(f"{warning.code}: {warning.message}", FitWarning, stacklevel=3)
    return Model(connection, info)


class Fit:
    """A fit in the background, which goes on without this process.

    Attributes:
        status: The latest news of it.
    """

    def __init__(self, connection: Connection, status: model_pb2.FitStatus) -> None:
        self._connection = connection
        self.status = status

    def wait(self, progress: OnProgress | None = None) -> Model:
        """Return the model once it is stored, or raise the error that ended the fit."""
        connection = self._connection
        for news in connection.receive(connection.models.WatchFit, pb.WatchFitRequest(uid=self.status.uid)):
            self.status = news.fit
            if progress and news.fit.HasField("progress"):
                progress(news.fit.progress)
        if self.status.HasField("failure"):
            raise BasisError.from_failure(self.status.failure)
        if not news.HasField("model"):
            message = f"the fit succeeded, but {self.status.name} has since been replaced or deleted"
            raise BasisError(message, grpc.StatusCode.FAILED_PRECONDITION, "MODEL_CHANGED")
        return fitted(connection, news.model)

    def cancel(self) -> None:
        """Stop the fit, unless it has ended. A model that it would have replaced goes on serving."""
        request = pb.CancelFitRequest(uid=self.status.uid)
        self.status = self._connection.call(self._connection.models.CancelFit, request).fit
