// List every site that differs in any comparison, and cluster them by their profiles.
// Written by `make generate`; do not edit.
process LIST_CHANGES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(arguments), path(inputs, stageAs: 'in/?/*'), val(version)

    output:
    tuple val(meta), path('out/*/*', arity: '1..*')

    script:
    """
    list_changes.py ${arguments} ${task.ext.args ?: ''}
    """

    stub:
    """
    mkdir -p out/{1..${meta.outputs.size()}}
    touch ${meta.outputs.keySet().join(' ')}
    """
}
