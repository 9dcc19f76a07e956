// The pipeline's parameters, as nextflow_schema.json describes them.

// The analysis options that differ from their defaults. Their values are checked in Python.
def settingsOf(chosen) {
    def known = propertiesOf(groups().values())
    refuseUnknown(chosen, known.keySet())
    if (!(chosen.publish_dir_mode in known.publish_dir_mode['enum'])) {
        error("--publish_dir_mode must be one of ${known.publish_dir_mode['enum'].join(', ')}, not '${chosen.publish_dir_mode}'.")
    }
    def options = analysisOptions()
    return chosen.findAll { name, value -> options.containsKey(name) && value != null && value != options[name]['default'] }
}

// A site's config may have parameters of its own. Any other unknown one is a mistake.
def refuseUnknown(chosen, known) {
    def ignored = ['max_cpus', 'max_memory', 'max_time'] + (chosen.ignore_params?.toString()?.tokenize(', ') ?: [])
    def typed = typedWords()
    def unknown = chosen.keySet().findAll { name ->
        !(name in known) && !(name in ignored) && (name in typed || known.any { option -> isTypoOf(name, option) })
    }
    if (unknown) {
        def lines = unknown.collect { name ->
            def near = known.closest(name)
            "Unknown option --${name}." + (near ? " Did you mean --${near[0]}?" : '')
        }
        error((lines + '--help lists the options.').join('\n'))
    }
}

// The names of options on the command line, and of keys in its -params-file.
def typedWords() {
    def given = workflow.commandLine =~ /\s-params-file[ =]+(?:'([^']+)'|(\S+))/
    def path = given ? file(given[0][1] ?: given[0][2], glob: false) : null
    def keys = path?.exists() ? path.text.findAll(/([\w-]+)["']?\s*:/) { _match, key -> key } : []
    def words = keys + workflow.commandLine.findAll(/\s'?--([\w-]+)/) { _match, name -> name }
    // Nextflow also reads gene-sets as geneSets.
    return words + words.collect { word -> word.replaceAll(/-(\w)/) { _match, letter -> letter.toUpperCase() } }
}

// Whether two names are the same but for case, or for a letter left out of one or both.
def isTypoOf(name, option) {
    def variants = { word -> [word] + (0..<word.size()).collect { i -> word.take(i) + word.drop(i + 1) } }
    return !variants.call(name.toLowerCase()).disjoint(variants.call(option))
}

def fileOptions() {
    return analysisOptions().findAll { _name, option -> option.format }.keySet()
}

def help() {
    def sections = groups().values().collect { group ->
        def lines = group.get('properties').collect { name, option ->
            def choices = option['enum'] ? " (${option['enum'].join('|')})" : ''
            def fallback = option['default'] == null ? '' : " [default: ${option['default']}]"
            "  --${name.padRight(26)} ${option.description}${choices}${fallback}"
        }
        ([group.title] + lines).join('\n')
    }
    def usage = 'nextflow run . --input samples.csv --outdir results [options] [-profile docker]'
    return ([workflow.manifest.description, usage] + sections).join('\n\n')
}

def analysisOptions() {
    return propertiesOf(groups().findAll { name, _group -> name != 'nextflow' }.values())
}

def propertiesOf(some) {
    return some.collectEntries { group -> group.get('properties') }
}

def groups() {
    def schema = moduleDir.normalize().resolveSibling('nextflow_schema.json').getText('UTF-8')
    return new groovy.json.JsonSlurper().parseText(schema)['$defs']
}
