"""The bundled example's files, ways to alter them, and ways to compare what comes of it."""

import pandas as pd
import pysam

from studies import ROOT

DEMO = ROOT / "assets/demo"
GENES = {"gtf": DEMO / "genes.gtf", "expression": DEMO / "expression.tsv"}
DYNAMIC, UNITS = "dynamics/dynamic_enhancers.tsv", "targets/regulatory_units.tsv"


def read(path, **options):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, **options)


def sheet_of(*samples, results=None):
    """Their rows, with the reads or else with the tracks in the example's `results`."""
    sheet = pd.read_csv(DEMO / "samples.csv")
    sheet = replace_files(sheet[sheet["sample"].isin(samples)], DEMO.joinpath)
    if results:
        sheet = replace_files(sheet, lambda file: results / f"tracks/{file.stem}.npz")
    return sheet.reset_index(drop=True)


def replace_files(sheet, convert):
    """`convert` gets each file once, and returns the one that takes its place."""
    new = {file: convert(file) for file in sorted({*sheet["file"], *sheet["control"]})}
    return sheet.assign(file=sheet["file"].map(new), control=sheet["control"].map(new))


def saved(sheet, folder):
    """The options that name it."""
    sheet.to_csv(folder / "samples.csv", index=False)
    return {"input": folder / "samples.csv"}


def rewrite(source, path, mode="wb", edit=list, sizes=dict, **options):
    """Alignments in another format, without `@HD`, and with records and sequences edited."""
    with pysam.AlignmentFile(source) as old:
        lengths = sizes(dict(zip(old.references, old.lengths, strict=True)))
        header = {"SQ": [{"SN": name, "LN": length} for name, length in lengths.items()]}
        with pysam.AlignmentFile(path, mode, header=header, **options) as new:
            for record in edit(list(old)):
                new.write(record)
    return path


def renamed(change):
    return lambda sizes: {change(name): length for name, length in sizes.items()}


def with_field(name, change):
    def edit(records):
        for record in records:
            setattr(record, name, change(getattr(record, name)))
        return records

    return edit


def calls(outdir):
    return read(outdir / DYNAMIC).astype({"summit": int})


def share_found(found, wanted):
    pairs = wanted.reset_index().merge(found, on=["chrom", "active_in"])
    return pairs["index"][abs(pairs["summit_x"] - pairs["summit_y"]) < 1000].nunique() / len(wanted)


def assert_nearly_the_same(found, wanted):
    assert min(share_found(found, wanted), share_found(wanted, found)) >= 0.9
