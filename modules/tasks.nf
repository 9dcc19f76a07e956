/*
 * From the plan's tasks (see bin/regunits/plan/task.py) to the inputs of processes, and back.
 *
 * A task knows each file by a name: a user's absolute path or URL, or the relative path of a
 * product. Every process emits [meta, files], and `meta.outputs` says which product each file is.
 */

// The planned tasks of one step as inputs of its process, each as soon as `made` has its files.
def ready(step, plan, made) {
    def files = plan.flatMap { planned -> planned.given.collect { name, path -> [name, path] } }
    return plan
        .flatMap { planned -> planned.tasks.findAll { job -> job.step == step } }
        .flatMap { job ->
            def names = namesOf(job.inputs)
            names.collect { name -> [name, groupKey(job, names.size())] }
        }
        .combine(files.mix(products(made)), by: 0)
        .map { name, key, path -> [key, [name, path]] }
        .groupTuple()
        .map { key, found -> invocation(key.getGroupTarget(), found.collectEntries()) }
}

// What processes have made, as [name, file].
def products(made) {
    return made.flatMap { meta, paths ->
        paths.collect { path -> [meta.outputs['out/' + path.parent.name + '/' + path.name], path] }
    }
}

// A join drops what it cannot match, and a site may ignore failed tasks. Neither may pass unseen.
def requireAll(plan, made) {
    def finished = products(made).map { name, _path -> name }.toList().map { names -> [names.toSet()] }
    finished.combine(plan).subscribe { names, planned ->
        def missing = planned.tasks.findAll { job -> !names.containsAll(namesOf(job.outputs)) }
        if (missing) {
            def first = missing.take(5).collect { job -> "${job.step} (${job.id})" }
            error("${missing.size()} planned tasks gave no result, among them ${first.join(', ')}.")
        }
    }
}

// Show what the task that made a file has logged, which would otherwise stay in its work folder.
def relayLog(product) {
    def stderr = product.parent.parent.resolveSibling('.command.err')
    def lines = stderr.exists() ? stderr.getText('UTF-8').readLines() : []
    lines.each { line -> log.info(unstaged(line)) }
}

// A task's message without the folders in which its inputs were staged.
def unstaged(message) {
    return message.replaceAll(/\bin\/\d+\//, '')
}

// [meta, arguments, input files, version] for one task, whose files are `found` by name.
def invocation(job, found) {
    def names = namesOf(job.inputs)
    // A folder for each file, as base names may clash. Outputs get names that any executor can copy.
    def staged = names.indexed(1).collectEntries { i, name -> [name, "in/${i}/${found[name].name}"] }
    def written = namesOf(job.outputs).indexed(1).collectEntries { i, name ->
        [name, 'out/' + i + '/' + name.tokenize('/').last().replaceAll(/[^\w.+-]|^\./, '_')]
    }
    def places = staged + written
    def words = job.options + (job.inputs + job.outputs).collect { prefix, name -> prefix + places[name] }
    def meta = [id: job.id, outputs: written.collectEntries { name, path -> [path, name] }]
    // -resume would overlook an edit to the library or inside a folder, and two files that swap roles.
    def version = [job.library, names, names.collect { name -> folderStamp(found[name]) }]
    return [meta, words.collect { word -> quoted(word) }.join(' '), names.collect { name -> found[name] }, version]
}

def namesOf(pairs) {
    return pairs.collect { _prefix, name -> name }.toUnique()
}

def quoted(word) {
    return word ==~ /[\w=.,\/+-]+/ ? word : "'" + word.replace("'", "'\\''") + "'"
}

def folderStamp(path) {
    def members = path.scheme in ['http', 'https', 'ftp'] || !path.isDirectory() ? [] : path.listFiles()
    return members.collect { member -> "${member.name} ${member.size()} ${member.lastModified()}" }.sort()
}

// Of the code that tasks run, which is the running project's bin/.
def libraryDigest() {
    def sources = []
    workflow.projectDir.resolve('bin/regunits').eachFileRecurse { path -> sources.add(path) }
    return sources
        .findAll { path -> path.isFile() && path.parent.name != '__pycache__' }
        .sort()
        .collect { path -> path.getText('ISO-8859-1').md5() }
        .join()
        .md5()
}
