include { CHECK_INPUTS } from './steps/check_inputs'
include { LIST_FILES } from './steps/list_files'
include { READ_HEADER } from './steps/read_header'
include { fileOptions } from './params'
include { invocation ; libraryDigest ; namesOf ; relayLog } from './tasks'

// Check a study and plan it. Files that do not exist are left to the check, which names them all.
workflow PLAN {
    take:
    settings // one map of option names to values, such as [input: 'samples.csv', seed: 2]

    main:
    library = libraryDigest()
    texts = settings.map { given -> asTyped(given) }

    sheet = texts.flatMap { given -> given.subMap(['input']).values() }
    named = LIST_FILES(probes(sheet, 'sheet', 'files', library)).flatMap { _meta, paths -> readJson(paths[0]) }
    headers = READ_HEADER(probes(named, 'file', 'header', library)).map { _meta, paths -> paths[0] }
    study = texts.combine(headers.toSortedList().map { paths -> [paths] })
    checked = CHECK_INPUTS(study.map { given, paths -> check(given, paths, library) })

    emit:
    plan = checked.map { _meta, paths -> readPlan(paths[0], library) }.first()
}

// Options as the command line of a step takes them, with files by absolute path or URL.
def asTyped(settings) {
    def areFiles = fileOptions()
    return settings.sort().collectEntries { name, value ->
        def text = value instanceof Path ? value.toUriString() : value instanceof List ? value.join(',') : value.toString()
        [name, name in areFiles ? locate(text).toUriString() : text]
    }
}

// For each of the named files, the task of a step that reads `--<input>` and writes `--<output>`.
def probes(names, input, output, library) {
    return names.filter { name -> locate(name).exists() }.map { name ->
        def job = [
            id: locate(name).name,
            options: ["--location=${name}"],
            inputs: [["--${input}=", name]],
            outputs: [["--${output}=", output + '.json']],
            library: library,
        ]
        invocation(job, [(name): locate(name)])
    }
}

def check(texts, headers, library) {
    def present = texts.subMap(fileOptions()).findAll { _option, name -> locate(name).exists() }
    def staged = present.collect { option, name -> ["--staged=${option}=", name] }
    def inputs = staged + headers.collect { path -> ['--headers=', path.toUriString()] }
    def job = [
        id: 'study',
        options: texts.collect { option, text -> "--${option}=${text}" },
        inputs: inputs,
        outputs: [['--plan=', 'plan.json']],
        library: library,
    ]
    return invocation(job, namesOf(inputs).collectEntries { name -> [name, locate(name)] })
}

// `tasks`; `tables`, as {name: text}; and `given`, every file that no task makes, by name.
def readPlan(path, library) {
    relayLog(path)
    def plan = readJson(path)
    plan.tasks.each { job -> requireLocale(job.outputs + job.options) }
    def inputs = namesOf(plan.tasks.collectMany { job -> job.inputs })
    def theirs = inputs.findAll { name -> name.startsWith('/') || name.contains('://') }
    def tables = plan.files.collectEntries { name, text -> [name, storeTable(name, text)] }
    return [
        tasks: plan.tasks.collect { job -> job + [library: library] },
        tables: plan.files,
        given: theirs.collectEntries { name -> [name, locate(name)] } + tables,
    ]
}

// Stored by content, so that a new plan reruns only the tasks whose tables differ.
def storeTable(name, text) {
    def path = workflow.workDir.resolve("tables/${text.md5()}/${name}")
    if (!path.exists() || path.getText('UTF-8') != text) {
        path.parent.mkdirs()
        path.setText(text, 'UTF-8')
    }
    return path
}

// Java names files, and passes arguments, in the locale's encoding. Clusters often set none.
def requireLocale(names) {
    def foreign = [names].flatten().find { name -> name =~ /\P{ASCII}/ }
    if (foreign && System.getProperty('sun.jnu.encoding') != 'UTF-8') {
        error("${foreign}: names beyond ASCII need a UTF-8 locale. Run `export LC_ALL=C.UTF-8` first.")
    }
}

def locate(name) {
    requireLocale(name)
    // `file` would cancel a `..` against a symbolic link, and so find another file.
    def path = name.contains('://') ? file(name, glob: false) : workflow.launchDir.resolve(name)
    def source = path.scheme == 'file' && path.exists() ? path.toRealPath() : ''
    // Nextflow leaves these unquoted in its staging script.
    if ("${source} ${path.name}" =~ /[$*?\[{\p{Cntrl}]/) {
        error("${name}: Nextflow cannot stage a path that holds any of \$ * ? [ {. Rename it, or use `regunits run`.")
    }
    return path
}

def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}
