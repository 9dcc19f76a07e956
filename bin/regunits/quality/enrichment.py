"""How much of a library stands out from its background and its control."""

import numpy as np

# These were chosen on mouse stem cells, K562, GM12878 and MOLM-13.
_LOCAL_WINDOWS = 100
_FOLD, _SIGMAS = 2, 3  # an enriched window exceeds twice the background, beyond Poisson noise
_CAP = 5  # times the least enriched count, so that a few pile-ups cannot pass for a ChIP
FINGERPRINT_POINTS = np.linspace(0, 1, 101)


def enrichment(chip: np.ndarray, control: np.ndarray | None) -> tuple[np.ndarray, float]:
    """Which windows are enriched, and the share of the fragments that they hold.

    The background is the median window. It is raised where the surrounding 200 kb are high, as
    in an amplification, and where the control is.
    """
    level = _level(chip)
    blocks = np.pad(chip, (0, -len(chip) % _LOCAL_WINDOWS), "symmetric").reshape(-1, _LOCAL_WINDOWS)
    medians = np.sort(blocks)[:, _LOCAL_WINDOWS // 2 - 1 : _LOCAL_WINDOWS // 2 + 1].mean(axis=1)
    background = np.maximum(medians, level).repeat(_LOCAL_WINDOWS)[: len(chip)]
    if control is not None:
        control_level = _level(control)
        piled = control > _least_enriched(control_level)
        background[piled] = np.maximum(background[piled], control[piled] * (level / control_level))
    least = _least_enriched(background)
    enriched, capped = chip > least, np.minimum(chip, _CAP * least)
    return enriched, float(capped[enriched].sum(dtype=float) / max(capped.sum(dtype=float), 1))


def _level(windows: np.ndarray) -> float:
    """The median, by sorting: numpy selects far more slowly among so many equal values."""
    ranked = np.sort(windows)
    return max(float(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2, 1)


def _least_enriched(background: np.ndarray | float) -> np.ndarray:
    return _FOLD * background + _SIGMAS * np.sqrt(_FOLD * background)


def most_variation(chip: np.ndarray, control: np.ndarray) -> float:
    """An upper confidence limit for the coefficient of variation of ChIP over control."""
    ratio = max(chip.sum(dtype=float), 1) / max(control.sum(dtype=float), 1)
    total = chip + control
    squares = (chip - ratio * control)[total > 0] ** 2 / (ratio * total[total > 0])
    excess = max(squares.mean() - 1, 0) + _SIGMAS * np.sqrt(2 / len(squares))
    return float(np.sqrt(excess * (1 + ratio) ** 2 / (ratio * total.mean())))


def fingerprint(windows: np.ndarray) -> np.ndarray:
    """The share of the signal in the weakest windows, at each of `FINGERPRINT_POINTS`."""
    ranked = np.append(np.sort(windows), np.float32(0))
    part, whole = np.modf(FINGERPRINT_POINTS * len(windows))
    below = [piece.sum(dtype=float) for piece in np.split(ranked, whole.astype(int))[:-1]]
    shares = np.cumsum(below) + part * ranked[whole.astype(int)]
    return shares / (shares[-1] or 1)
