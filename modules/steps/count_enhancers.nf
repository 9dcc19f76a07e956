// Count one mark at every site in every sample, and measure the offsets of those counts.
// Written by `make generate`; do not edit.
process COUNT_ENHANCERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    count_enhancers.py ${arguments} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
