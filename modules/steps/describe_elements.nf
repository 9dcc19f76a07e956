// List the cell type-specific elements with ids, nearest genes and their signal by cell type.
// Written by `make generate`; do not edit.
process DESCRIBE_ELEMENTS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(elements, stageAs: 'in/elements/?/*'), // Elements, from segment_genome
        path(states, stageAs: 'in/states/?/*'), // States, from segment_genome
        path(marks, stageAs: 'in/marks/?/*'), // Each mark's scale by cell type, from find_specific_marks
        path(calls, stageAs: 'in/calls/?/*'), // A cell type's calls, from binarise_marks
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(genes, stageAs: 'in/genes/?/*') // GTF, GFF3, genePred or BED, or what read_genes made of one
    )

    output:
    tuple val(meta), path('out/table/*/*'), emit: table, optional: true // A row per element
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "describe_elements.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}
