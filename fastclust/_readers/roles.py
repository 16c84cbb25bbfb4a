"""Which columns of numbers are not measurements, by their names and values."""

import re

import numpy as np

from fastclust._types import Array

TEXT, DATES, EMPTY = "text", "dates", "empty"
INDEX, ID, COUNTER, LABELS = "a saved index", "an id", "row numbers", "labels, by the name"

_INDEX_NAME = re.compile(r"(?i)unnamed: \d+|__index_level_\d+__|__null_dask_index__")
_COUNTED = "row|sample|case|record|serial|subject|patient|customer|account|order|invoice|obs"
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|uuid|key)$|^id[\W_]|^(index|row|no\.?|nr\.?|#)$"
    rf"|({_COUNTED})[\W_]*(num|number|no\.?|nr\.?|#)$)|[a-z](Id|ID)$"
)
_LABELS_NAME = re.compile(
    r"(?i)leiden|louvain|k.?means|dbscan|snn.res|^(class|group|target|segment|community)$"
    r"|(cluster|(?<!^n.)clusters|(?<!^n.)labels?)([\W_]*(k?[\d._]+|no|num|number))?$"
)
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)($|[\W_])")
_DAY_NAME = re.compile(r"(?i)^(day|week|month|when|created|updated)$|_(at|on)$")


def why_not_measure(name: str, values: Array) -> str | None:
    if _INDEX_NAME.fullmatch(name):
        return INDEX
    for some in (values[:100], values):
        whole = some[np.isfinite(some)]
        if (whole != np.floor(whole)).any():
            return None
    if _LABELS_NAME.search(name) and len(np.unique(whole)) < len(whole):
        return LABELS
    if _ID_NAME.search(name):
        return ID
    # Spreadsheets count days from 1900.
    is_serial = _DAY_NAME.search(name) and ((whole > 20_000) & (whole < 60_000)).all()
    if _DATE_NAME.search(name) or is_serial:
        return DATES
    spans_the_rows = len(whole) > 4 and int(whole.max()) - int(whole.min()) == len(whole) - 1
    return COUNTER if spans_the_rows and (np.diff(np.sort(whole)) == 1).all() else None
