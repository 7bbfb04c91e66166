"""The files that a finished job leaves beside `result.json`. Each appears whole or not at all."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pointspectrum.data.dataset import Dataset
from pointspectrum.files import atomic
from pointspectrum.runs.export import write_gephi
from pointspectrum.runs.saved import save_model
from pointspectrum.runs.settings import Settings
from pointspectrum.runs.summary import write_summary
from pointspectrum.runs.tables import write_csv
from pointspectrum.tasks.outcome import Outcome


def write_outputs(folder: Path, dataset: Dataset, outcome: Outcome, settings: Settings) -> None:
    model = outcome.model
    for name, table in outcome.tables.items():
        write_csv(folder / f"{name}.csv", table)
    write_csv(folder / "history.csv", pd.DataFrame(model.history_ or {"epoch": [], "loss": []}))
    if model.embedding_ is not None:
        write_embeddings(folder / "embeddings.parquet", dataset.graph.ids, model.embedding_)
    if not settings.model:
        save_model(folder / "model", model, dataset)
        if snapshots := getattr(model, "snapshots_", None):
            with atomic(folder / "snapshots.npz") as draft:
                np.savez(draft, **snapshots)
    write_summary(folder, dataset, outcome)
    if settings.export == "gephi":
        write_gephi(folder / "graph.gexf", dataset, outcome)


def write_embeddings(path: Path, ids: np.ndarray, embedding: np.ndarray) -> None:
    """One row a node, in the graph's order: `node`, and `embedding` as a list of fixed size."""
    vectors = pa.FixedSizeListArray.from_arrays(np.ravel(embedding), embedding.shape[1])
    # Learnt floats neither repeat nor compress, so trying would only cost time.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": False, "row_group_size": 100_000}
    with atomic(path) as draft, draft.open("wb") as file:
        pq.write_table(pa.table({"node": ids, "embedding": vectors}), file, **options)
