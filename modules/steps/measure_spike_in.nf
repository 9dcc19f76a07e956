// Measure each sample's spike-in, and by it how high the sample's peaks could be.
// Written by `make generate`; do not edit.
process MEASURE_SPIKE_IN {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    measure_spike_in.py ${arguments} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
