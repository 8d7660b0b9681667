"""CSPC-LA beside seven baselines. `llm.py` has the eighth, which needs a server."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "TF-IDF + LR": ({"config": "baselines/tfidf_lr"}, [36.52, 7.94, 12.1, 36.38, 10.07, 14.55]),
    "BiLSTM": ({"config": "baselines/bilstm"}, [41.4, 12.61, 18.21, 39.38, 17.11, 22.59]),
    "DeepPatent": ({"config": "baselines/deep_patent"}, [37.37, 8.58, 13.03, 35.56, 11.82, 16.71]),
    "Flat BERT": ({"config": "baselines/bert"}, [32.03, 11.46, 14.66, 31.64, 18.64, 19.88]),
    "PatentSBERTa": (
        {"config": "baselines/patent_sberta"},
        [15.62, 5.07, 6.45, 10.03, 15.93, 10.42],
    ),
    "HARNN": ({"config": "baselines/harnn"}, [8.68, 2.06, 2.8, 8.45, 3.17, 3.83]),
    "HiTIN": ({"config": "baselines/hitin"}, [39.12, 17.63, 22.55, 37.11, 25.71, 28.44]),
    "CSPC-LA": ({}, [46.85, 18.34, 24.44, 46.39, 29.09, 32.59]),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 2: baselines", _ROWS, "CSPC-LA", preset)
