"""The names of the assays, by the role that each has. Methods ask for a role."""

ACTIVITY = "H3K27ac"
PRIMING = "H3K4me1"
PROMOTER = "H3K4me3"
OTHER_ACTIVE = ("H3K4me2", "H3K9ac")
REPRESSIVE = ("H3K27me3", "H3K9me3")
TRANSCRIBED = "H3K36me3"
ATAC, DNASE = "ATAC", "DNase"
ACCESSIBILITY = (ATAC, DNASE)

# What the sheet's `mark` may hold besides a ChIP.
CONTROL, RNA, HIC = "Input", "RNA", "HiC"
