"""Options of the comparison between conditions."""

from dataclasses import dataclass

from regunits.options.declare import option

USUAL_COVARIATES = ("donor", "patient", "subject", "batch")


@dataclass(frozen=True)
class Comparisons:
    """Design"""

    covariates: str | None = option(
        None,
        "Sheet columns to adjust for, comma-separated, or `none`. By default those named "
        + ", ".join(USUAL_COVARIATES),
    )
    reference: str | None = option(None, "Compare each condition with this one only")
    contrasts: str | None = option(None, "Compare just these, as in B_vs_A,C_vs_B")
    spike_in: str | None = option(
        None, "Scale by the sequences that match this regular expression, such as ^dm6_"
    )


@dataclass(frozen=True)
class Significance:
    """Changed enhancers"""

    dynamic_fdr: float = option(
        0.05,
        "False discovery rate of changed enhancers. A dynamic enhancer needs a q-value of at most "
        "this, divided by the most comparisons that one condition is in",
        minimum=0,
        maximum=1,
    )


@dataclass(frozen=True)
class CountTest:
    """Changed enhancers: count test"""

    unreplicated_cv: float = option(
        0.3,
        "Biological coefficient of variation assumed between two single samples",
        minimum=0.01,
        maximum=2,
    )


@dataclass(frozen=True)
class PermutationTest:
    """Dynamic enhancers: permutation test"""

    min_difference: float = option(
        0.5, "Least difference in mean enhancer probability (w0)", minimum=0.05, maximum=1
    )
    permutation_p: float = option(0.01, "Largest p-value of a bin (P*)", minimum=0, maximum=1)
    significant_flank: int = option(
        2, "Bins on either side that must be significant too", minimum=0, maximum=50
    )


@dataclass(frozen=True)
class Patterns:
    """Dynamic enhancers: clustering"""

    min_fold_change: float = option(
        2.0, "Least change in H3K27ac that backs a difference", minimum=1
    )
    pattern_gap: int = option(
        2000, "Join dynamic enhancers of one pattern across gaps up to this many bp", minimum=0
    )
