/*
 * What the workflows of the analyses are written with. Each of them compiles this file anew, so
 * it stays short.
 *
 * The plan knows each file by a name: a user's absolute path or URL, or the relative path of a
 * product. Every output is [meta, files], and `meta.outputs` says which product each file is.
 */

// The input of a step's process: each planned job, as soon as `sources` have emitted its files.
// `sources` lists outputs of processes. The user's files and the plan's tables come with the plan.
def ready(step, plan, sources) {
    def start = plan.map { _planned -> ['', ''] }
    return plan
        .flatMap { planned ->
            (planned.jobs[step] ?: []).indexed().collectMany { i, job -> ([''] + job.needs).collect { name -> [name, groupKey(i, job.needs.size() + 1)] } }
        }
        .combine(sources ? start.mix(products(mixed(sources))) : start, by: 0)
        .map { name, key, path -> [key, [name, path]] }
        .groupTuple()
        .combine(plan)
        .map { key, made, planned -> inputOf(planned.jobs[step][key.getGroupTarget()], planned.tables + made.collectEntries()) }
}

// `found` has files by name. Any other name is a user's path or URL.
def inputOf(job, found) {
    def files = job.files.collect { names ->
        names.collect { name -> found[name] ?: (name.contains('://') ? file(name, glob: false) : workflow.launchDir.resolve(name)) }
    }
    return [job.meta, job.calls, job.version] + files
}

// Every output of some processes, each given as `PROCESS.out`.
def allOf(steps) {
    return mixed(steps.collect { step -> step.all })
}

// Outputs of processes as [name, file].
def products(outputs) {
    return outputs.flatMap { meta, paths ->
        (paths instanceof List ? paths : [paths]).collect { path -> [meta.outputs["out/${path.parent.parent.name}/${path.parent.name}/${path.name}"], path] }
    }
}

def mixed(channels) {
    return channels.flatten().inject { some, next -> some.mix(next) }
}
