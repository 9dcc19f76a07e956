// Cluster the samples by their super-enhancers, and factorise those into cell states.
// Written by `make generate`; do not edit.
process FIND_CELL_STATES {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(loci, stageAs: 'in/loci/?/*'), // Stitched loci, from stitch_enhancers
        path(samples, stageAs: 'in/samples/?/*'), // The table of samples from stitch_enhancers
        path(signal, stageAs: 'in/signal/?/*'), // The array file of signals from stitch_enhancers
        path(covariates, stageAs: 'in/covariates/?/*') // Table of sample, condition and covariates
    )

    output:
    tuple val(meta), path('out/sample_states/*/*'), emit: sample_states, optional: true // Each sample's leading state, and the weight of every state
    tuple val(meta), path('out/condition_states/*/*'), emit: condition_states, optional: true // The same for each condition, in order of time
    tuple val(meta), path('out/state_scan/*/*'), emit: state_scan, optional: true // The evidence for each number of states
    tuple val(meta), path('out/state_loci/*/*'), emit: state_loci, optional: true // The super-enhancers that mark each state
    tuple val(meta), path('out/state_enhancers/*/*'), emit: state_enhancers, optional: true // All loci that are specific to each state
    tuple val(meta), path('out/correlation/*/*'), emit: correlation, optional: true // Correlations between samples, in the order of the tree
    tuple val(meta), path('out/tree/*/*'), emit: tree, optional: true // Hierarchical clustering of the samples
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "find_cell_states.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}
