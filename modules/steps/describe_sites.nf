// Write the sites, their raw and normalised counts, and each sample's factors as tables.
// Written by `make generate`; do not edit.
process DESCRIBE_SITES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    describe_sites.py ${arguments} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
