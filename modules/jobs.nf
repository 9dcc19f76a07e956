// From the plan's jobs (see bin/regunits/plan/jobs.py) to what their processes take.

// Adds `calls`, the arguments of each task; `files`, the names of the inputs for each flag; and
// `version`, for -resume. `given` has, by name, those inputs that are no products.
def prepared(job, given) {
    def reads = byFlag(job, 'inputs')
    // A folder for each file, as base names may clash.
    def staged = reads.collectEntries { flag, names ->
        [flag, names.indexed(1).collectEntries { i, name -> [name, "in/${flag}/${i}/${given[name]?.name ?: safeName(name)}"] }]
    }
    def written = byFlag(job, 'outputs').collectMany { flag, names ->
        names.indexed(1).collect { i, name -> [name, ['out', flag, i, safeName(name)].join('/')] }
    }.collectEntries()
    def calls = job.tasks.collect { one ->
        def inputs = one.inputs.collect { prefix, name -> prefix + staged[flagOf(prefix)][name] }
        def outputs = one.outputs.collect { prefix, name -> prefix + written[name] }
        (one.options + inputs + outputs).collect { word -> quoted(word) }.join(' ')
    }
    def names = reads.values().flatten().toUnique()
    return [
        meta: job.meta + [outputs: written.collectEntries { name, path -> [path, name] }],
        calls: calls,
        files: flagsOf(job.step).collect { flag -> reads[flag] ?: [] },
        needs: names.findAll { name -> !given.containsKey(name) },
        // Nextflow would overlook an edit to the library or inside a folder, and two files that swap roles.
        version: [job.code, names, names.collectMany { name -> folderStamp(given[name]) }],
    ]
}

// The flags whose files a step's process takes, in its order.
def flagsOf(step) {
    def source = moduleDir.normalize().resolve("steps/${step}.nf").getText('UTF-8')
    return source.findAll(/stageAs: 'in\/(\w+)\//) { _match, flag -> flag }
}

// The names of a job's 'inputs' or 'outputs', for each flag.
def byFlag(job, side) {
    def pairs = job.tasks.collectMany { one -> one[side] }.groupBy { prefix, _name -> flagOf(prefix) }
    return pairs.collectEntries { flag, own -> [flag, own.collect { _prefix, name -> name }.toUnique()] }
}

def flagOf(prefix) {
    return prefix.substring(2, prefix.indexOf('='))
}

// Of a product, as any executor can copy it.
def safeName(name) {
    return name.tokenize('/').last().replaceAll(/[^\w.+-]|^\./, '_')
}

def quoted(word) {
    return word ==~ /[\w=.,\/+-]+/ ? word : "'" + word.replace("'", "'\\''") + "'"
}

def folderStamp(path) {
    def members = !path?.name || path.scheme in ['http', 'https', 'ftp'] || !path.isDirectory() ? [] : path.listFiles()
    return members.collect { member -> "${member.name} ${member.size()} ${member.lastModified()}".toString() }.sort()
}
