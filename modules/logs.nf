// Show what the task that made some files has logged, which would otherwise stay in its work folder.
def relayLog(paths) {
    def stderr = (paths instanceof List ? paths[0] : paths).parent.parent.parent.resolveSibling('.command.err')
    def lines = stderr.exists() ? stderr.getText('UTF-8').readLines() : []
    lines.each { line -> log.info(unstaged(line)) }
}

// A task's message without the folders in which its inputs were staged.
def unstaged(message) {
    return message.replaceAll(/\bin\/\w+\/\d+\//, '')
}
