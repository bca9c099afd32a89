import datetime

from basis.v1 import data_pb2 as _data_pb2
from basis.v1 import dataset_service_pb2 as _dataset_service_pb2
from basis.v1 import fit_spec_pb2 as _fit_spec_pb2
from basis.v1 import model_pb2 as _model_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FitRequest(_message.Message):
    __slots__ = ("name", "replace", "spec", "chunk", "schema", "datasets", "background", "ttl", "request_id")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    DATASETS_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    replace: bool
    spec: _fit_spec_pb2.FitSpec
    chunk: _data_pb2.Chunk
    schema: _data_pb2.Schema
    datasets: _containers.RepeatedScalarFieldContainer[str]
    background: bool
    ttl: _duration_pb2.Duration
    request_id: str
    def __init__(self, name: _Optional[str] = ..., replace: _Optional[bool] = ..., spec: _Optional[_Union[_fit_spec_pb2.FitSpec, _Mapping]] = ..., chunk: _Optional[_Union[_data_pb2.Chunk, _Mapping]] = ..., schema: _Optional[_Union[_data_pb2.Schema, _Mapping]] = ..., datasets: _Optional[_Iterable[str]] = ..., background: _Optional[bool] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class FitResponse(_message.Message):
    __slots__ = ("model", "fit")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    model: _model_pb2.Model
    fit: _model_pb2.FitStatus
    def __init__(self, model: _Optional[_Union[_model_pb2.Model, _Mapping]] = ..., fit: _Optional[_Union[_model_pb2.FitStatus, _Mapping]] = ...) -> None: ...

class StreamFitRequest(_message.Message):
    __slots__ = ("header", "chunk", "finish")
    class Header(_message.Message):
        __slots__ = ("name", "replace", "spec", "schema", "ttl", "request_id")
        NAME_FIELD_NUMBER: _ClassVar[int]
        REPLACE_FIELD_NUMBER: _ClassVar[int]
        SPEC_FIELD_NUMBER: _ClassVar[int]
        SCHEMA_FIELD_NUMBER: _ClassVar[int]
        TTL_FIELD_NUMBER: _ClassVar[int]
        REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
        name: str
        replace: bool
        spec: _fit_spec_pb2.FitSpec
        schema: _data_pb2.Schema
        ttl: _duration_pb2.Duration
        request_id: str
        def __init__(self, name: _Optional[str] = ..., replace: _Optional[bool] = ..., spec: _Optional[_Union[_fit_spec_pb2.FitSpec, _Mapping]] = ..., schema: _Optional[_Union[_data_pb2.Schema, _Mapping]] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    header: StreamFitRequest.Header
    chunk: _data_pb2.Chunk
    finish: _data_pb2.Finish
    def __init__(self, header: _Optional[_Union[StreamFitRequest.Header, _Mapping]] = ..., chunk: _Optional[_Union[_data_pb2.Chunk, _Mapping]] = ..., finish: _Optional[_Union[_data_pb2.Finish, _Mapping]] = ...) -> None: ...

class StreamFitResponse(_message.Message):
    __slots__ = ("progress", "model")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    progress: _model_pb2.Progress
    model: _model_pb2.Model
    def __init__(self, progress: _Optional[_Union[_model_pb2.Progress, _Mapping]] = ..., model: _Optional[_Union[_model_pb2.Model, _Mapping]] = ...) -> None: ...

class WatchFitRequest(_message.Message):
    __slots__ = ("name", "uid")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: str
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[str] = ...) -> None: ...

class WatchFitResponse(_message.Message):
    __slots__ = ("fit", "model")
    FIT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    fit: _model_pb2.FitStatus
    model: _model_pb2.Model
    def __init__(self, fit: _Optional[_Union[_model_pb2.FitStatus, _Mapping]] = ..., model: _Optional[_Union[_model_pb2.Model, _Mapping]] = ...) -> None: ...

class CancelFitRequest(_message.Message):
    __slots__ = ("name", "uid")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: str
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[str] = ...) -> None: ...

class CancelFitResponse(_message.Message):
    __slots__ = ("fit",)
    FIT_FIELD_NUMBER: _ClassVar[int]
    fit: _model_pb2.FitStatus
    def __init__(self, fit: _Optional[_Union[_model_pb2.FitStatus, _Mapping]] = ...) -> None: ...

class ApplyRequest(_message.Message):
    __slots__ = ("model", "features", "operation", "column_names", "model_uid", "exclude", "ids")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    COLUMN_NAMES_FIELD_NUMBER: _ClassVar[int]
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    model: str
    features: _data_pb2.Matrix
    operation: _model_pb2.Operation
    column_names: _containers.RepeatedScalarFieldContainer[str]
    model_uid: str
    exclude: _containers.RepeatedScalarFieldContainer[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, model: _Optional[str] = ..., features: _Optional[_Union[_data_pb2.Matrix, _Mapping]] = ..., operation: _Optional[_Union[_model_pb2.Operation, str]] = ..., column_names: _Optional[_Iterable[str]] = ..., model_uid: _Optional[str] = ..., exclude: _Optional[_Iterable[int]] = ..., ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ApplyResponse(_message.Message):
    __slots__ = ("model_uid", "column_names", "result")
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    COLUMN_NAMES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    model_uid: str
    column_names: _containers.RepeatedScalarFieldContainer[str]
    result: _model_pb2.Result
    def __init__(self, model_uid: _Optional[str] = ..., column_names: _Optional[_Iterable[str]] = ..., result: _Optional[_Union[_model_pb2.Result, _Mapping]] = ...) -> None: ...

class StreamApplyRequest(_message.Message):
    __slots__ = ("header", "chunk", "finish")
    class Header(_message.Message):
        __slots__ = ("model", "operation", "column_names", "model_uid", "exclude", "dataset", "output")
        MODEL_FIELD_NUMBER: _ClassVar[int]
        OPERATION_FIELD_NUMBER: _ClassVar[int]
        COLUMN_NAMES_FIELD_NUMBER: _ClassVar[int]
        MODEL_UID_FIELD_NUMBER: _ClassVar[int]
        EXCLUDE_FIELD_NUMBER: _ClassVar[int]
        DATASET_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_FIELD_NUMBER: _ClassVar[int]
        model: str
        operation: _model_pb2.Operation
        column_names: _containers.RepeatedScalarFieldContainer[str]
        model_uid: str
        exclude: _containers.RepeatedScalarFieldContainer[int]
        dataset: str
        output: StreamApplyRequest.Output
        def __init__(self, model: _Optional[str] = ..., operation: _Optional[_Union[_model_pb2.Operation, str]] = ..., column_names: _Optional[_Iterable[str]] = ..., model_uid: _Optional[str] = ..., exclude: _Optional[_Iterable[int]] = ..., dataset: _Optional[str] = ..., output: _Optional[_Union[StreamApplyRequest.Output, _Mapping]] = ...) -> None: ...
    class Output(_message.Message):
        __slots__ = ("name", "replace", "ttl", "input_schema")
        NAME_FIELD_NUMBER: _ClassVar[int]
        REPLACE_FIELD_NUMBER: _ClassVar[int]
        TTL_FIELD_NUMBER: _ClassVar[int]
        INPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
        name: str
        replace: bool
        ttl: _duration_pb2.Duration
        input_schema: _data_pb2.Schema
        def __init__(self, name: _Optional[str] = ..., replace: _Optional[bool] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., input_schema: _Optional[_Union[_data_pb2.Schema, _Mapping]] = ...) -> None: ...
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    header: StreamApplyRequest.Header
    chunk: _data_pb2.Chunk
    finish: _data_pb2.Finish
    def __init__(self, header: _Optional[_Union[StreamApplyRequest.Header, _Mapping]] = ..., chunk: _Optional[_Union[_data_pb2.Chunk, _Mapping]] = ..., finish: _Optional[_Union[_data_pb2.Finish, _Mapping]] = ...) -> None: ...

class StreamApplyResponse(_message.Message):
    __slots__ = ("model_uid", "column_names", "result", "dataset")
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    COLUMN_NAMES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    model_uid: str
    column_names: _containers.RepeatedScalarFieldContainer[str]
    result: _model_pb2.Result
    dataset: _dataset_service_pb2.Dataset
    def __init__(self, model_uid: _Optional[str] = ..., column_names: _Optional[_Iterable[str]] = ..., result: _Optional[_Union[_model_pb2.Result, _Mapping]] = ..., dataset: _Optional[_Union[_dataset_service_pb2.Dataset, _Mapping]] = ...) -> None: ...

class ReadArrayRequest(_message.Message):
    __slots__ = ("model", "array", "model_uid")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    MODEL_UID_FIELD_NUMBER: _ClassVar[int]
    model: str
    array: str
    model_uid: str
    def __init__(self, model: _Optional[str] = ..., array: _Optional[str] = ..., model_uid: _Optional[str] = ...) -> None: ...

class ReadArrayResponse(_message.Message):
    __slots__ = ("array", "rows")
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    array: _model_pb2.Array
    rows: _data_pb2.Matrix
    def __init__(self, array: _Optional[_Union[_model_pb2.Array, _Mapping]] = ..., rows: _Optional[_Union[_data_pb2.Matrix, _Mapping]] = ...) -> None: ...

class ExportModelRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ExportModelResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ImportModelRequest(_message.Message):
    __slots__ = ("header", "data", "finish")
    class Header(_message.Message):
        __slots__ = ("name", "replace", "ttl", "request_id")
        NAME_FIELD_NUMBER: _ClassVar[int]
        REPLACE_FIELD_NUMBER: _ClassVar[int]
        TTL_FIELD_NUMBER: _ClassVar[int]
        REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
        name: str
        replace: bool
        ttl: _duration_pb2.Duration
        request_id: str
        def __init__(self, name: _Optional[str] = ..., replace: _Optional[bool] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...
    class Finish(_message.Message):
        __slots__ = ("size_bytes",)
        SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
        size_bytes: int
        def __init__(self, size_bytes: _Optional[int] = ...) -> None: ...
    HEADER_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    header: ImportModelRequest.Header
    data: bytes
    finish: ImportModelRequest.Finish
    def __init__(self, header: _Optional[_Union[ImportModelRequest.Header, _Mapping]] = ..., data: _Optional[bytes] = ..., finish: _Optional[_Union[ImportModelRequest.Finish, _Mapping]] = ...) -> None: ...

class ImportModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: _model_pb2.Model
    def __init__(self, model: _Optional[_Union[_model_pb2.Model, _Mapping]] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: _model_pb2.Model
    def __init__(self, model: _Optional[_Union[_model_pb2.Model, _Mapping]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("models", "next_page_token")
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[_model_pb2.Model]
    next_page_token: str
    def __init__(self, models: _Optional[_Iterable[_Union[_model_pb2.Model, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteModelRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class DeleteModelResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
