"""A paragraph of methods to paste into a paper, which says only what this run did."""

from collections.abc import Iterator
from typing import NamedTuple

from regunits.errors import counted
from regunits.genome import BIN_SIZE
from regunits.io.design import read_design
from regunits.marks import HIC, RNA
from regunits.plan import csre, enrichment, serna, targets
from regunits.plan.dynamics import ALL_SITES, CHANGED_ENHANCERS, NORMALISATION
from regunits.plan.enhancers import peaks_of, profiles_of
from regunits.plan.expression import EXPRESSION
from regunits.plan.study import LIBRARIES, SAMPLES
from regunits.report.blocks import listed
from regunits.report.results import Results
from regunits.report.sections.serna import source_of
from regunits.targets.units import LIKELY

_REFERENCES = {
    "Ramisch et al. 2019": "Ramisch A, Heinrich V, et al. CRUP: a comprehensive framework to "
    "predict condition-specific regulatory units. Genome Biology 20:227 (2019).",
    "Shin et al. 2016": "Shin H, et al. TopDom: an efficient and deterministic method for "
    "identifying topological domains in genomes. Nucleic Acids Research 44:e70 (2016).",
    "Kopp and Vingron 2017": "Kopp W, Vingron M. An improved compound Poisson model for the "
    "number of motif hits in DNA sequences. Bioinformatics 33:3929 (2017).",
    "Wang and Zhang 2018": "Wang C, Zhang S. Reveal cell type-specific regulatory elements and "
    "their characterized histone code classes via a hidden Markov model. BMC Genomics (2018).",
    "Tu et al. 2021": "Tu YH, Juan HF, Huang HC. Identification of cell states using "
    "super-enhancer RNA. BMC Genomics (2021).",
}


class Methods(NamedTuple):
    paragraph: str
    references: list[str]


def methods(results: Results) -> Methods:
    parts = (_software, _sites, _offsets, _comparisons, _genes, _factors, _states)
    paragraph = " ".join(sentence for part in parts for sentence in part(results))
    return Methods(paragraph, [full for cited, full in _REFERENCES.items() if cited in paragraph])


def _software(results: Results) -> Iterator[str]:
    versions, options = results.parameters["versions"], results.options
    yield (
        f"Data were analysed with regunits {versions['regunits']} (Python {versions['python']}, "
        f"NumPy {versions['numpy']}, SciPy {versions['scipy']}; random seed {options['seed']})."
    )
    libraries = results[LIBRARIES]
    if libraries.loc[libraries["mark"] != RNA, "format"].isin(["bam", "cram", "sam"]).any():
        yield (
            f"Fragments with a mapping quality of at least {options['min_mapq']} were counted in "
            f"{BIN_SIZE} bp bins, {'with' if options['keep_duplicates'] else 'without'} flagged "
            "duplicates."
        )


def _predicted(results: Results) -> bool:
    return any(peaks_of(name) in results for name in results.samples)


def _sites(results: Results) -> Iterator[str]:
    options = results.options
    if _predicted(results):
        profiles = (results[profiles_of(name)].get("mark", []) for name in results.samples)
        marks = listed(dict.fromkeys(mark for own in profiles for mark in own)) or results.mark
        given = options["model"] and options["model"].rstrip("/").rpartition("/")[2]
        model = f"the model {given}" if given else "a bundled model"
        yield (
            f"{results.noun.capitalize()}s were predicted from {marks} by random forests after "
            f"CRUP (Ramisch et al. 2019), with {model}, and called as peaks at a "
            f"probability of at least {options['peak_cutoff']}."
        )
    elif ALL_SITES in results:
        how = "given as a table of counts" if options["counts"] else f"counted in {results.signal}"
        yield f"The {len(results.sites):,} regions of interest were {how}."


def _offsets(results: Results) -> Iterator[str]:
    factors = results[NORMALISATION]
    if len(factors) < 2:
        return
    effects = ["depth", "enrichment efficiency"]
    if results.options["counts"] and not results.spiked:
        effects += ["background (where the weakest regions showed one)"]
    effects += ["background"] * int(factors["background"].any()) + ["regional copy number"]
    effects += ["GC content"] * bool(results.options["fasta"])
    scaled = ", and scaled by the spike-in" if results.spiked else ""
    yield f"Counts were corrected for each library's {listed(effects, 5)}{scaled}."


def _comparisons(results: Results) -> Iterator[str]:
    options, (pairs, _) = results.options, results.tests
    if CHANGED_ENHANCERS not in results or not pairs:
        return
    design = read_design(results.files[SAMPLES]).of(results.counts).unconfounded(pairs)[0]
    adjusted = f", adjusted for {listed(design.covariates, 20)}" if design.covariates else ""
    yield (
        f"Conditions were compared by a negative binomial model{adjusted}, and sites were called "
        f"changed at a false discovery rate of {options['dynamic_fdr']}."
    )
    if len(design.levels) == len(design.samples):
        variation = options["unreplicated_cv"]
        yield f"For want of replicates, a biological variation of {variation:.0%} was assumed."
    if results.shift and not results.spiked:
        yield "A change had to hold whether or not the global shift in signal was taken as real."
    if _predicted(results):
        yield (
            "A site was also called dynamic where its probability differed by at least "
            f"{options['min_difference']} in CRUP's permutation test (P* = "
            f"{options['permutation_p']}) and its counts changed at least "
            f"{options['min_fold_change']:g}-fold."
        )


def _genes(results: Results) -> Iterator[str]:
    options, has_domains = results.options, targets.TADS in results
    if has_domains and not options["tads"]:
        window = options["tad_window"] // 1000
        yield f"Domains were called as by TopDom (Shin et al. 2016) with a window of {window} kb."
    if targets.ENHANCER_GENES in results:
        mapped = options["hic"] or (results[LIBRARIES]["mark"] == HIC).any()
        yield (
            "Sites were linked to genes by a model of activity and "
            f"{'contact' if mapped else 'distance'} that was fitted to CRISPR perturbations."
        )
    units = results[targets.UNITS]
    if len(units):
        correlated = EXPRESSION in results and not units["evidence"].str.startswith("score").all()
        weighed = ", weighed by how the gene's expression followed the site," if correlated else ""
        yield (
            f"Links of changed sites whose probability{weighed} exceeded {LIKELY} were called "
            "regulatory units."
        )


def _factors(results: Results) -> Iterator[str]:
    options = results.options
    if enrichment.FACTORS in results:
        yield (
            f"{'The given' if options['motifs'] else 'JASPAR CORE vertebrate'} motifs were grouped "
            "into families, and their presence was regressed against the ranked fold changes of "
            "all sites, with GC content, CpG content and length held fixed."
        )
        if results[enrichment.FACTORS]["replicate_p"].notna().any():
            yield "A family's activity also had to differ in a t-test between the conditions."
    if len(results[enrichment.MOTIFS]):
        yield (
            "In each cluster, motif hits were counted as by motifcounter (Kopp and Vingron 2017) "
            "and tested against unchanged sites of like GC content and length."
        )


def _states(results: Results) -> Iterator[str]:
    options = results.options
    if csre.STATES in results:
        yield (
            "Cell type-specific elements were found as in CsreHMM (Wang and Zhang 2018) by a "
            f"hidden Markov model of {counted(len(results[csre.STATES]), 'state')} over "
            f"{options['csre_bin_size']} bp bins, with p₀ = {options['csre_min_emission']}."
        )
    folders = [folder for folder in serna.FOLDERS if serna.products(folder).loci in results]
    if folders:
        sources = listed(source_of(results, folder) or "counts" for folder in folders)
        distal = ", promoters aside," * bool(options["gtf"] and not options["super_promoters"])
        yield (
            f"Sites within {options['stitch_distance'] / 1000:g} kb of each other{distal} were "
            f"stitched into loci and ranked by {sources}. Loci beyond the turning point of the "
            "curve were called super-enhancers (Tu et al. 2021)."
        )
    if any(len(results[serna.products(folder).comparisons]) for folder in folders):
        yield "Their summed counts were compared between conditions by a negative binomial model."
    if any(len(results[serna.products(folder).sample_states]) for folder in folders):
        starts = options["nmf_starts"]
        yield f"Cell states were sought by non-negative matrix factorisation with {starts} starts."
    tested = (enrichment.GENE_SETS, csre.GENE_SETS, *(serna.products(f).gene_sets for f in folders))
    if any(path in results for path in tested):
        yield (
            f"Gene sets of {options['min_set_size']} to {options['max_set_size']} genes were "
            "tested for over-representation, with the Benjamini-Hochberg correction."
        )
