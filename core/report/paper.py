"""What the lifelong paper reports (Chen et al., Findings of EMNLP 2023, Table 2). None of it was measured here."""

import pandas as pd

PAPERS_MODEL = "walker"
_BENCHMARKS = ("icews14-lifelong", "icews05-15-lifelong", "icews18-lifelong")
_TABLE_2 = {  # MRR, Hits@3 and Hits@10 on each benchmark
    PAPERS_MODEL: ((0.377, 0.3964, 0.4979), (0.323, 0.3825, 0.5735), (0.385, 0.4656, 0.5526)),
    "LKGE": ((0.178, 0.2273, 0.4431), (0.214, 0.3491, 0.5373), (0.132, 0.1778, 0.3177)),
    "L-MBE": ((0.349, 0.3732, 0.4693), (0.287, 0.3239, 0.4480), (0.155, 0.1697, 0.2503)),
    "L-TeRo": ((0.182, 0.2734, 0.4703), (0.280, 0.3695, 0.5520), (0.196, 0.2614, 0.3494)),
    "L-TITer": ((0.193, 0.2195, 0.3326), (0.275, 0.3187, 0.4825), (0.249, 0.3142, 0.4035)),
    "L-TGAP": ((0.220, 0.2484, 0.3692), (0.309, 0.3471, 0.5145), (0.293, 0.3752, 0.4367)),
    "L-TLogic": ((0.323, 0.3683, 0.4728), (0.296, 0.3373, 0.4567), (0.251, 0.3740, 0.3909)),
}


def papers_figures(data: str, protocol: str) -> pd.DataFrame:
    """Empty unless the benchmark and the protocol are both the paper's."""
    matches = data in _BENCHMARKS and protocol == "completion"
    rows = [(model, *figures[_BENCHMARKS.index(data)]) for model, figures in _TABLE_2.items() if matches]
    return pd.DataFrame(rows, columns=["as the paper reports", "mrr", "hits3", "hits10"])


def papers_caveat(data: str) -> str:
    source = "Table 2 of Chen et al. (2023), not measured here. The paper states no filter or tie rule."
    return source + " Our benchmark is a reconstruction, so its facts differ from theirs." * (data != _BENCHMARKS[0])
