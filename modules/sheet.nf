include { PLAN } from './plan'
include { stored } from './files'

// PLAN for another pipeline's files, in place of a sample sheet.
workflow PLAN_FILES {
    take:
    files // [meta, file]; anything after the file, such as its index, is ignored
    settings // one map of options, without `input`

    main:
    sheet = files.toList().map { items -> stored('samples.csv', sheetOf(items).getBytes('UTF-8')) }
    PLAN(settings.combine(sheet).map { given, path -> given + [input: path] })
    plan = PLAN.out.plan

    emit:
    plan
}

// The keys of `meta` are the sheet's columns. As in nf-core/chipseq, `id` may stand for `sample`
// and `antibody` for `mark`, and `control` may be the id of another item, which then needs no mark.
def sheetOf(items) {
    def byId = items.collectEntries { item -> [item[0].id?.toString(), item[1]] }
    def controls = items.collect { item -> item[0].control?.toString() }.findAll().toSet()
    def rows = items
        .findAll { item -> item[0].mark || item[0].antibody || !(item[0].id?.toString() in controls) }
        .collect { item ->
            def meta = item[0]
            def control = meta.control ? byId[meta.control.toString()] ?: meta.control : ''
            meta + [sample: meta.sample ?: meta.id, mark: meta.mark ?: meta.antibody, file: item[1], control: control]
        }
    def own = ['sample', 'condition', 'mark', 'file', 'control']
    def columns = own + (rows.collectMany { row -> row.keySet() }.toUnique() - own - ['id', 'antibody']).sort()
    // Items come in any order, and the plan must not.
    def lines = rows.sort { row -> cell(row.condition) + line(row, columns) }.collect { row -> line(row, columns) }
    return ([columns.join(',')] + lines).join('\n') + '\n'
}

def line(row, columns) {
    return columns.collect { column -> cell(row[column]) }.join(',')
}

def cell(value) {
    def text = value instanceof Path ? value.toUriString() : value == null ? '' : value.toString()
    return '"' + text.replace('"', '""') + '"'
}
