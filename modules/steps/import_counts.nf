// Take a user's table of counts as the study's sites × samples, and measure its offsets.
// Written by `make generate`; do not edit.
process IMPORT_COUNTS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(table, stageAs: 'in/table/?/*'), // Raw counts, region × sample
        path(genome, stageAs: 'in/genome/?/*'), // The sequences whose regions are kept
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition, covariates and spike-in reads
        path(blacklist, stageAs: 'in/blacklist/?/*'), // Regions to leave out, as BED
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(gc, stageAs: 'in/gc/?/*') // GC content, from measure_gc
    )

    output:
    tuple val(meta), path('out/counts/*/*'), emit: counts, optional: true // Sites × samples, with their offsets (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "import_counts.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}
