"""A run's trials on their way to disk, so that a large cohort's need not be held at once."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from labtui_engine.files import replacing


@contextmanager
def trials_file(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Gives a function that adds trials. The file appears at the end, if there were any."""
    writers: list[ParquetWriter] = []
    with ExitStack() as stack:

        def add(trials: pd.DataFrame) -> None:
            table = pa.Table.from_pandas(trials, preserve_index=False)
            if not writers:
                partial = stack.enter_context(replacing(path))
                writers.append(stack.enter_context(ParquetWriter(partial, table.schema)))
            writers[0].write_table(table)

        yield add
