/*
 * The results folder. It may be a bucket that no task can see, so the rules of
 * bin/regunits/cli/outdir.py are applied here, through the same manifest.
 */

include { namesOf ; unstaged } from './tasks'

// The plan, held back until the folder is ready for its results.
def prepareOutdir(outdir, plan) {
    return plan.map { planned -> prepare(outdir, planned) }
}

// Remove what the last run wrote, list what this one will, and write the plan's tables.
def prepare(outdir, plan) {
    def manifest = outdir.resolve('pipeline_info/files.txt')
    def made = namesOf(plan.tasks.collectMany { job -> job.outputs }).findAll { name -> isPublished(name) }
    def planned = (made + plan.tables.keySet()).toUnique().sort()
    def inputs = plan.given.values().collect { path -> resolved(path) }.toSet()
    def listed = manifest.exists() ? manifest.getText('UTF-8').readLines() : []
    // An earlier result that this run reads, a stored track say, is the user's now.
    def earlier = listed.findAll { name ->
        name && !name.startsWith('/') && !('..' in name.tokenize('/')) && !(resolved(outdir.resolve(name)) in inputs)
    }
    def foreign = (planned - earlier).findAll { name -> outdir.resolve(name).exists() }
    if (foreign) {
        error("${outdir.toUriString()}: the run would overwrite ${foreign.take(4).join(', ')}, which it reads or did not write. Choose another --outdir.")
    }
    earlier.each { name -> outdir.resolve(name).delete() }
    earlier.findAll { name -> name.contains('/') }.collect { name -> outdir.resolve(name).parent }.toUnique().sort().reverse().each { folder ->
        if (folder.exists() && !folder.list()) {
            folder.delete()
        }
    }
    write(manifest, planned.collect { name -> name + '\n' }.join())
    plan.tables.each { name, text -> write(outdir.resolve(name), text) }
    return plan
}

// Copy products, given as [name, file], to their places.
def publish(outdir, results) {
    results.filter { name, _path -> isPublished(name) }.subscribe { name, path -> path.copyTo(outdir.resolve(name)) }
}

// The run's summary or, below Nextflow's account of a failed task, the user's mistake alone.
def closingWords(outdir, run) {
    if (!run.success) {
        def mistake = (run.errorMessage ?: '') =~ /(?s)regunits: error: .*/
        return mistake ? '\n' + unstaged(mistake[0]) : ''
    }
    def summary = outdir.resolve('pipeline_info/summary.txt')
    return (summary.exists() ? summary.getText('UTF-8') : '') + "Report: ${outdir.resolve('report.html').toUriString()}"
}

def isPublished(name) {
    return !name.startsWith('scratch/')
}

def resolved(path) {
    return path.scheme == 'file' && path.exists() ? path.toRealPath() : path
}

def write(path, text) {
    path.parent.mkdirs()
    path.setText(text, 'UTF-8')
}
