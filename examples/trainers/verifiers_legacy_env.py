"""An environment for verifiers 0.3 and earlier, with rewards from Rubricate."""

import verifiers as vf
from datasets import Dataset

from rubricate.verifiers_legacy import RubricateRubric


def load_environment(rows: str, run: str = "my-run") -> vf.Environment:
    """`rows` names a JSONL file of {"question": "…", "info": {"rubric": …}}."""
    return vf.SingleTurnEnv(dataset=Dataset.from_json(rows), rubric=RubricateRubric(run=run))
