"""edgeR's quasi-likelihood test, as the reference for ours."""

import subprocess
from pathlib import Path

import numpy as np

from regunits.design import Comparison, Design
from regunits.dynamics.count_test import CountComparison

_SCRIPT = """
read <- function(name) as.matrix(read.table(name))
y <- edgeR::DGEList(read("counts.txt"))
sizes <- read("sizes.txt")
if (ncol(sizes) > 1) y$offset <- log(sizes) else y$samples$lib.size <- sizes[, 1]
design <- read("design.txt")
seconds <- system.time({
    fit <- edgeR::glmQLFit(edgeR::estimateDisp(y, design), design)
    test <- edgeR::glmQLFTest(fit, contrast = scan("contrast.txt", quiet = TRUE))
})
table <- edgeR::topTags(test, n = Inf, sort.by = "none")$table
write.table(table[c("logFC", "PValue", "FDR")], "edger.txt", row.names = FALSE, col.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])
"""


def edger(
    folder: Path, counts: np.ndarray, sizes: np.ndarray, design: Design, comparison: Comparison
) -> tuple[CountComparison, float]:
    """Its results for one comparison, and the CPU seconds of its fit and test.

    `sizes` are per sample, or like `counts`.
    """
    matrix = design.members.astype(float)
    for column in design.covariate_matrix().T:
        wider = np.column_stack([matrix, column])
        matrix = wider if np.linalg.matrix_rank(wider) > matrix.shape[1] else matrix
    contrast = np.zeros(matrix.shape[1])
    contrast[list(map(design.levels.index, comparison))] = -1, 1
    sizes = sizes / sizes.mean() * counts.sum(axis=0).mean()
    for name, values in {
        "counts": counts,
        "sizes": sizes,
        "design": matrix,
        "contrast": contrast,
    }.items():
        np.savetxt(folder / f"{name}.txt", values, "%.9g")
    (folder / "test.R").write_text(_SCRIPT)
    done = subprocess.run(["Rscript", "test.R"], cwd=folder, check=True, capture_output=True)
    return CountComparison(*np.loadtxt(folder / "edger.txt").T), float(done.stdout.split()[-1])
