/*
 * The results folder. It may be a bucket that no task can see, so the rules of
 * bin/regunits/cli/outdir.py are applied here, with the same lock and manifest.
 */

include { homeFolder ; locate } from './files'
include { unstaged } from './logs'

// Lock the folder for this run, or exit with status 2. A bucket cannot be locked.
def claim(name, mode) {
    def path = file(name.toString().replaceFirst('^~(?=/)') { _tilde -> homeFolder() }, glob: false)
    def outdir = [path: path, mode: mode, drafts: path.resolve('.regunits-scratch'), replacing: new java.util.concurrent.Semaphore(1)]
    if (workflow.preview) {
        return outdir
    }
    adoptReports(path)
    return outdir + [lock: path.scheme == 'file' ? lockOf(path) : null]
}

def lockOf(folder) {
    def path = folder.resolve('.regunits-lock')
    def opened = null
    try {
        java.nio.file.Files.createDirectories(folder.exists() ? folder.toRealPath() : folder)
        opened = new FileOutputStream(path.toFile(), true).getChannel()
    }
    catch (IOException fault) {
        refuse("${folder}: cannot write results here: ${fault.message}.")
    }
    try {
        // A run that ended just now may have removed the file that we opened.
        if (!opened.tryLock() || !path.exists()) {
            refuse("${folder}: this folder is in use by another run. Wait for it, or choose another --outdir.")
        }
    }
    catch (IOException fault) {
        log.debug("The file system of ${folder} has no locks: ${fault.message}")
    }
    return [path: path, opened: opened]
}

def refuse(message) {
    log.error("regunits: error: ${message}")
    System.exit(2)
}

def release(outdir) {
    outdir.replacing.acquireUninterruptibly()
    if (outdir.containsKey('lock')) {
        outdir.drafts.deleteDir()
        outdir.lock?.path?.delete()
        outdir.lock?.opened?.close()
    }
}

// Once every task has its results, given as [name, file], they replace those of the last run.
def publish(outdir, plan, results) {
    def checked = plan.map { planned -> [planned, earlierResults(outdir.path, planned)] }
    results.toList().map { made -> made.collectEntries() }.combine(checked).subscribe { made, planned, earlier ->
        if (made.keySet().containsAll(productsOf(planned))) {
            try {
                replace(outdir, earlier, (made + planned.tables).findAll { name, _path -> isPublished(name) }, planned.tables)
            }
            catch (IOException fault) {
                error("${outdir.path.toUriString()}: the results cannot be written: ${fault.message}. Free some space, or write them to another disk, with -resume.")
            }
        }
    }
}

// What the last run wrote. One that this run reads, a stored track say, is the user's now.
def earlierResults(folder, planned) {
    def inputs = planned.inputs.collect { name -> resolved(locate(name)) }.toSet()
    def manifest = folder.resolve('pipeline_info/files.txt')
    def earlier = (manifest.exists() ? manifest.getText('UTF-8').readLines() : []).findAll { name ->
        name && !name.startsWith('/') && !('..' in name.tokenize('/')) && !(resolved(folder.resolve(name)) in inputs)
    }.toSet()
    def names = productsOf(planned) + planned.tables.keySet()
    def foreign = names.findAll { name -> isPublished(name) && !(name in earlier) && folder.resolve(name).exists() }.sort()
    if (foreign) {
        error("${folder.toUriString()}: the run would overwrite ${foreign.take(4).join(', ')}, which it reads or did not write. Choose another --outdir.")
    }
    return [names: earlier]
}

// What needs room comes first. Should this be cut short, the manifest lists both sets.
def replace(outdir, earlier, files, tables) {
    def draft = outdir.drafts.resolve(workflow.runName)
    def manifest = outdir.path.resolve('pipeline_info/files.txt')
    files.each { name, path -> place(path, draft.resolve(name), outdir.path.resolve(name), tables.containsKey(name) ? 'copy' : outdir.mode) }
    def both = writeLines(draft.resolve('scratch/both'), earlier.names + files.keySet())
    def fresh = writeLines(draft.resolve('scratch/new'), files.keySet())
    def stale = (earlier.names - files.keySet()).collect { name -> outdir.path.resolve(name) }

    outdir.replacing.acquire()
    try {
        both.moveTo(manifest)
        stale.each { path -> java.nio.file.Files.deleteIfExists(path) }
        files.each { name, _path -> draft.resolve(name).moveTo(outdir.path.resolve(name)) }
        fresh.moveTo(manifest)
    }
    catch (Exception fault) {
        outdir.replacing.release()
        throw fault
    }
    outdir.replacing.release()
    removeIfEmpty(stale.collect { path -> path.parent }.toUnique() - [outdir.path])
}

// Make `draft` from a task's file as --publish_dir_mode says. It will be moved to `target`.
def place(path, draft, target, mode) {
    [draft, target].each { each -> each.parent.mkdirs() }
    def local = path.scheme == 'file' && target.scheme == 'file'
    if (mode == 'move') {
        path.moveTo(draft)
    }
    else if (local && mode == 'link') {
        java.nio.file.Files.createLink(draft, path)
    }
    else if (local && mode in ['symlink', 'rellink']) {
        java.nio.file.Files.createSymbolicLink(draft, mode == 'symlink' ? path : target.parent.toRealPath().relativize(path.toRealPath()))
    }
    else {
        path.copyTo(draft)
    }
}

// Nextflow names its own reports before it reads a `-c` file, so they miss a `params.outdir` there.
// It writes them last of all, and they are moved when it exits.
def adoptReports(folder) {
    def early = workflow.launchDir.resolve('results/pipeline_info')
    def config = nextflow.Global.session.config
    def strays = ['report', 'timeline', 'trace', 'dag']
        .findResults { kind -> config[kind]?.enabled ? config[kind].file?.toString() : null }
        .findAll { name -> name ==~ /results\/pipeline_info\/(execution|pipeline_dag)_[^\/]*/ }
        .collect { name -> workflow.launchDir.resolve(name) }
    def target = folder.resolve('pipeline_info')
    if (!strays || resolved(folder) == resolved(early.parent)) {
        return null
    }
    if (folder.scheme != 'file') {
        return log.warn("Nextflow's own reports stay in ${early}. To have them with the results, give --outdir on the command line or in -params-file.")
    }
    def move = { ->
        target.mkdirs()
        strays.findAll { path -> path.exists() }.each { path -> path.moveTo(target.resolve(path.name)) }
        removeIfEmpty([early.parent, early])
    }
    Runtime.runtime.addShutdownHook(new Thread(move))
}

// The run's summary or, below Nextflow's account of a failed task, the user's mistake alone.
def closingWords(folder, run) {
    if (!run.success) {
        def mistake = (run.errorMessage ?: '') =~ /(?s)regunits: error: .*/
        return mistake ? '\n' + unstaged(mistake[0]) : ''
    }
    def summary = folder.resolve('pipeline_info/summary.txt')
    return (summary.exists() ? summary.getText('UTF-8') : '') + "Report: ${folder.resolve('report.html').toUriString()}"
}

def productsOf(planned) {
    return planned.jobs.values().flatten().collectMany { job -> job.meta.outputs.values() }
}

def isPublished(name) {
    return !name.startsWith('scratch/')
}

def resolved(path) {
    return path.scheme == 'file' && path.exists() ? path.toRealPath() : path
}

def writeLines(path, names) {
    path.parent.mkdirs()
    path.setText(names.toSorted().collect { name -> name + '\n' }.join(), 'UTF-8')
    return path
}

def removeIfEmpty(folders) {
    folders.toSorted().reverse().each { folder ->
        if (folder.exists() && !folder.list()) {
            folder.delete()
        }
    }
}
