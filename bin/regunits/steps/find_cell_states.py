"""Cluster the samples by their super-enhancers, and factorise those into cell states."""

import logging
from typing import Annotated

import numpy as np
import pandas as pd
from tqdm import tqdm

from regunits.design import Design
from regunits.io.design import read_design
from regunits.io.erna import read_loci, read_signal, write_matrix
from regunits.io.tables import read_table, write_table
from regunits.options.serna import CellStates
from regunits.serna.clustering import cluster_samples
from regunits.serna.levels import common_floor, log_levels
from regunits.serna.samples import design_of
from regunits.serna.specific_loci import beyond_noise, leading_loci
from regunits.serna.states import States, find_states, mixtures, obstacle, share_table
from regunits.steps import LociFile, LocusSamplesFile, LocusSignalFile, Output, SamplesFile, Seed

log = logging.getLogger(__name__)

_ABOUT = ["chrom", "start", "end", "id", "gene_id", "gene_name"]


def run(
    *,
    loci: LociFile,
    samples: LocusSamplesFile,
    signal: LocusSignalFile,
    covariates: SamplesFile | None = None,
    sample_states: Annotated[Output, "Each sample's leading state, and the weight of every state"],
    condition_states: Annotated[Output, "The same for each condition, in order of time"],
    state_scan: Annotated[Output, "The evidence for each number of states"],
    state_loci: Annotated[Output, "The super-enhancers that mark each state"],
    state_enhancers: Annotated[Output, "All loci that are specific to each state"],
    correlation: Annotated[Output, "Correlations between samples, in the order of the tree"],
    tree: Annotated[Output, "Hierarchical clustering of the samples"],
    options: CellStates,
    seed: Seed = 1,
    threads: int = 1,
) -> None:
    stitched, table, values = read_loci(loci), read_table(samples), read_signal(signal)
    design = design_of(table, read_design(covariates) if covariates else Design([], []))
    is_super = stitched["is_super"].to_numpy(bool)
    floor = common_floor(values[is_super], table["detection_limit"].to_numpy(float))
    levels = _adjusted_levels(values[is_super], floor, design)

    order, correlations, joins = cluster_samples(levels)
    names = table["sample"].iloc[order]
    write_matrix(names, names, correlations, correlation)
    write_table(joins, tree)

    if reason := obstacle(levels):
        log.info("No cell states are sought: %s.", reason)
        states, table = States.none(), table[:0]
    else:
        with tqdm(total=options.nmf_starts, unit="start", disable=None, leave=False) as bar:
            states = find_states(levels, design, options, seed, threads, bar.update)
        chosen = states.scan[states.scan["chosen"]].iloc[0]
        log.info("Cell states: %d (%s).", chosen["states"], chosen["reason"])
    write_table(table[["sample"]].join(share_table(states.shares)), sample_states)
    write_table(_by_condition(states.shares, table["condition"]), condition_states)
    write_table(states.scan, state_scan)

    top = leading_loci(levels, states, options.state_min_fold)
    top = top.groupby("state").head(options.state_top_loci)
    write_table(_described(top, stitched[is_super].reset_index(drop=True)), state_loci)
    levels = _adjusted_levels(values, floor, design)
    specific = leading_loci(levels, states, options.state_min_fold)
    specific = specific[beyond_noise(specific, levels, states, design)]
    write_table(_described(specific, stitched), state_enhancers)


def _adjusted_levels(signal: np.ndarray, floor: float, design: Design) -> np.ndarray:
    levels = design.adjusted(log_levels(signal, floor)) if signal.size else signal
    levels -= levels.min(initial=0)  # the factorisation takes nothing negative
    return levels


def _by_condition(shares: np.ndarray, conditions: pd.Series) -> pd.DataFrame:
    means = pd.DataFrame(shares).groupby(conditions, sort=False).mean().drop("", errors="ignore")
    table = share_table(means.to_numpy())
    table.insert(0, "condition", means.index)
    table.insert(2, "mixture", mixtures(means.to_numpy()))
    return table


def _described(chosen: pd.DataFrame, loci: pd.DataFrame) -> pd.DataFrame:
    further = ["is_super", *loci.filter(regex="^mean_")]
    ranked = chosen.assign(rank=chosen.groupby("state").cumcount() + 1)
    table = ranked.join(loci[[*_ABOUT, *further]])
    return table[["state", "rank", *_ABOUT, "level", "log2_fold", *further]]
