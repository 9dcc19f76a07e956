// Measure the GC content of every 100 bp of the genome.
// Written by `make generate`; do not edit.
process MEASURE_GC {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    measure_gc.py ${arguments} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
