"""The probability that silencing a site lowers an expressed gene: a logistic regression.

`scripts/train_link_model.py` fits it to CRISPR screens, with a set of coefficients for each
combination of inputs. Its features are made here and in `Linker`, for training and for studies.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from regunits.targets.activity import FLOOR

COEFFICIENTS = Path(__file__).with_suffix(".json")
ACTIVITY, ACCESSIBILITY, CONTACT = INPUTS = "activity", "accessibility", "contact"

Model = Mapping[str, float]  # `intercept`, and a coefficient per feature

_NEAR = 2_500  # bases below which distance stops mattering; the CRISPR pairs fit 1 to 5 kb alike
_MOST_LEVEL = 4  # times a strong site's; the CRISPR elements reach no further
MOST_LOG_CONTACT = 2  # either way; chosen by judgement, to bound the say of one bin
# Ranks among promoters. Those of expressed genes have this median in K562, and few lie below this.
_USUAL_OPENNESS, _LEAST_OPENNESS = 0.8, 0.4


def name_of(inputs: Iterable[str]) -> str:
    return "+".join(sorted(inputs, key=INPUTS.index))


def bundled_model(inputs: Iterable[str]) -> Model:
    return json.loads(COEFFICIENTS.read_text("utf-8"))[name_of(inputs)]


def log_odds(model: Model, features: Mapping[str, np.ndarray]) -> np.ndarray:
    """The sum of these features' terms. The model need not use them all."""
    return np.sum([model.get(name, 0) * values for name, values in features.items()], axis=0)


def distance_feature(distance: np.ndarray) -> np.ndarray:
    return np.log1p(distance.astype(np.float32) / _NEAR)


def level_feature(relative: np.ndarray) -> np.ndarray:
    return np.log(relative.clip(max=_MOST_LEVEL) + FLOOR)


def contact_feature(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """From read counts, so that a shallow map says little, and none says nothing."""
    return np.log((observed + 1) / (expected + 1)).clip(-MOST_LOG_CONTACT, MOST_LOG_CONTACT)


def openness_feature(rank: np.ndarray) -> np.ndarray:
    """The most open promoters depend least on enhancers. 0 where it is not known."""
    return np.nan_to_num(rank.clip(_LEAST_OPENNESS) - _USUAL_OPENNESS)
