include { CHECK_INPUTS } from './steps/check_inputs'
include { LIST_FILES } from './steps/list_files'
include { READ_HEADER } from './steps/read_header'
include { hasReadableHeader ; headerOnly } from './headers'
include { homeFolder ; locate ; readJson ; requireLocale ; stored } from './files'
include { prepared } from './jobs'
include { relayLog } from './logs'
include { fileOptions } from './params'
include { inputOf } from './tasks'

// Check a study and plan it. Files that do not exist are left to the check, which names them all.
workflow PLAN {
    take:
    settings // one map of option names to values, such as [input: 'samples.csv', seed: 2]

    main:
    library = libraryDigest()

    LIST_FILES(settings.flatMap { given -> listing(asTyped(given), library) })
    READ_HEADER(LIST_FILES.out.all.flatMap { _meta, paths -> probes(paths) })
    named = LIST_FILES.out.files.map { _meta, path -> [readJson(path)] }.ifEmpty([[]])
    headers = READ_HEADER.out.header.flatMap { _meta, paths -> paths instanceof List ? paths : [paths] }
    study = settings.combine(named).combine(headers.toSortedList().map { paths -> [paths] })
    CHECK_INPUTS(study.map { given, files, paths -> check(asTyped(given), files, paths, library) })
    plan = SHARE_PLAN(CHECK_INPUTS.out.plan.map { _meta, path -> readPlan(path) }.first())

    emit:
    plan // `jobs` by step, `tables` as {name: file}, and the names of the user's `inputs`
}

// Hands the plan on. Nextflow's graph merges operators that touch, so without a process between
// them, those that feed the steps would be drawn as one.
process SHARE_PLAN {
    tag 'study'
    executor 'local'

    input:
    val planned

    output:
    val planned

    exec:
    log.debug("The plan has jobs for ${planned.jobs.size()} steps.")

    stub:
    ''
}

// Options as the command line of a step takes them, with files by absolute path or URL.
def asTyped(settings) {
    def areFiles = fileOptions()
    return settings.sort().collectEntries { name, value ->
        def text = value instanceof Path ? value.toUriString() : value instanceof List ? value.join(',') : value.toString()
        [name, name in areFiles ? locate(text).toUriString() : text]
    }
}

def listing(texts, library) {
    def sheets = texts.subMap(['input']).values().findAll { name -> locate(name).exists() }
    return sheets.collect { sheet ->
        def call = [
            options: ["--location=${sheet}", "--home=${homeFolder()}"],
            inputs: [['--sheet=', sheet]],
            outputs: [['--files=', 'files.json'], ['--code=', 'code.txt']],
        ]
        checking('list_files', locate(sheet).name, [call], library, [:])
    }
}

// Large files other than BAM and CRAM have their headers read by jobs of their own, a few at a time.
def probes(listed) {
    def code = listed.find { path -> path.name == 'code.txt' }.text
    def large = readJson(listed.find { path -> path.name == 'files.json' }).findAll { name -> isProbed(locate(name)) }
    return large.collate(8).collect { names ->
        def calls = names.indexed().collect { i, name ->
            [options: ["--location=${name}"], inputs: [['--file=', name]], outputs: [['--header=', "${i}.json".toString()]]]
        }
        checking('read_header', locate(names[0]).name, calls, code, [:])
    }
}

def isProbed(path) {
    return !hasReadableHeader(path) && path.exists() && path.size() > 1.MB.toBytes()
}

def check(texts, files, headers, library) {
    def present = texts.subMap(fileOptions()).findAll { _option, name -> locate(name).exists() }
    def located = files.collectEntries { name -> [name, locate(name)] }.findAll { _name, path -> path.exists() && !isProbed(path) }
    def copies = located.collectEntries { name, path ->
        def header = hasReadableHeader(path) ? headerOnly(path) : null
        ['copy of ' + name, header ? stored(path.name, header) : path]
    }
    def call = [
        options: texts.collect { option, text -> "--${option}=${text}" } + ["--home=${homeFolder()}"],
        inputs: present.collect { option, name -> ["--staged=${option}=", name] } +
            located.keySet().collect { name -> ["--copies=${name.replace('%', '%25').replace('=', '%3D')}=", 'copy of ' + name] } +
            headers.collect { path -> ['--headers=', path.toUriString()] },
        outputs: [['--plan=', 'plan.json']],
    ]
    return checking('check_inputs', 'study', [call], library, copies)
}

// The input of a process that comes before the plan. It reads the user's files, and `copies`.
def checking(step, id, calls, code, copies) {
    def given = calls.collectMany { call -> call.inputs }.collectEntries { _prefix, name -> [name, copies[name] ?: locate(name)] }
    return inputOf(prepared([step: step, meta: [id: id], tasks: calls, code: code], given), given)
}

def readPlan(path) {
    relayLog(path)
    def plan = readJson(path)
    plan.tasks.each { one -> requireLocale(one.outputs + one.options) }
    def theirs = plan.tasks.collectMany { one -> one.inputs }.collect { _prefix, name -> name }.toUnique().findAll { name -> name.startsWith('/') || name.contains('://') }
    def tables = plan.files.collectEntries { name, text -> [name, stored(name, text.getBytes('UTF-8'))] }
    def given = theirs.collectEntries { name -> [name, locate(name)] } + tables
    def jobs = plan.jobs.groupBy { job -> job.step }.collectEntries { step, own ->
        [step, own.collect { job -> prepared(job + [tasks: job.tasks.collect { i -> plan.tasks[i] }], given) }]
    }
    return [jobs: jobs, tables: tables, inputs: theirs]
}

// The checks use most of the library, which is in the running project's bin/.
def libraryDigest() {
    def sources = []
    workflow.projectDir.resolve('bin/regunits').eachFileRecurse { path -> sources.add(path) }
    return sources
        .findAll { path -> path.isFile() && path.parent.name != '__pycache__' }
        .sort()
        .collect { path -> path.getBytes().md5() }
        .join()
        .md5()
}
