include { COUNT_RNA } from '../steps/count_rna'
include { READ_GENES } from '../steps/read_genes'
include { TRANSFORM_EXPRESSION } from '../steps/transform_expression'
include { allOf ; ready } from '../tasks'

// Genes and their expression.
workflow GENES {
    take:
    plan

    main:
    READ_GENES(ready('read_genes', plan, []))
    COUNT_RNA(ready('count_rna', plan, [READ_GENES.out.genes]))
    TRANSFORM_EXPRESSION(ready('transform_expression', plan, [READ_GENES.out.genes, COUNT_RNA.out.counts]))

    genes = READ_GENES.out.genes
    expression = TRANSFORM_EXPRESSION.out.expression
    steps = [READ_GENES.out, COUNT_RNA.out, TRANSFORM_EXPRESSION.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    genes
    expression
    to_report
    results
}
