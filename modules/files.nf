// Files that Nextflow itself finds, reads or writes.

def locate(name) {
    requireLocale(name)
    // `file` would cancel a `..` against a symbolic link, and so find another file.
    def path = name.contains('://') ? file(name, glob: false) : workflow.launchDir.resolve(name.startsWith('~/') ? homeFolder() + name.drop(1) : name)
    def source = path.scheme == 'file' && path.exists() ? path.toRealPath() : ''
    // Nextflow leaves these unquoted in its staging script.
    if ("${source} ${path.name}" =~ /[$*?\[{\p{Cntrl}]/) {
        stop("${name}: Nextflow cannot stage a path that holds any of \$ * ? [ {. Rename it, or use `regunits run`.")
    }
    return path
}

// Nextflow drops the message of an error that an included function raises inside an operator.
def stop(message) {
    log.error(message)
    error(message)
}

def homeFolder() {
    return System.getenv('HOME') ?: System.getProperty('user.home')
}

// Java names files, and passes arguments, in the locale's encoding. Clusters often set none.
def requireLocale(names) {
    def foreign = [names].flatten().find { name -> name =~ /\P{ASCII}/ }
    if (foreign && System.getProperty('sun.jnu.encoding') != 'UTF-8') {
        stop("${foreign}: names beyond ASCII need a UTF-8 locale. Run `export LC_ALL=C.UTF-8` first.")
    }
}

// A file in the work folder, found by its content, so that -resume sees no change while that stays.
def stored(name, bytes) {
    def path = workflow.workDir.resolve("stored/${bytes.md5()}/${name}")
    if (!path.exists() || path.size() != bytes.length) {
        path.parent.mkdirs()
        path.setBytes(bytes)
    }
    return path
}

def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}
