// Count the fragments of one ChIP-seq, ATAC-seq or control library in bins of 100 bp.
// Written by `make generate`; do not edit.
process COUNT_READS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    count_reads.py ${arguments} --threads=${task.cpus} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
