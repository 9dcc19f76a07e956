/*
 * Our options, laid over a site's configuration. A config file cannot do that: it would replace the
 * site's settings with null where an option is not given, and it does not see a later `-c` file.
 */

def fitToSite(chosen) {
    def config = nextflow.Global.session.config
    put(config, 'process.queue', chosen.queue)
    put(config, 'process.clusterOptions', chosen.cluster_options)
    put(config, 'process.container', chosen.container)
    if ('awsbatch' in [config.navigate('process.executor'), config.navigate('executor.name')]) {
        fitToBatch(config, chosen)
    }
    else if (workflow.containerEngine) {
        fitToContainers(config, workflow.containerEngine in ['docker', 'podman'])
    }
    else if (!config.navigate('conda.enabled') && workflow.projectDir.resolve('.venv').exists()) {
        // The environment that `make install` made.
        put(config, 'env.PATH', "${workflow.projectDir}/.venv/bin:${config.navigate('env.PATH') ?: '$PATH'}")
    }
}

// One image serves every step; `make image` and `make sif` build it.
def fitToContainers(config, isDocker) {
    def image = isDocker ? "localhost/regunits:${workflow.manifest.version}" : "${workflow.projectDir}/containers/regunits.sif"
    put(config, 'process.container', config.process.container ?: image)
    // A container has no lasting home folder, so compiled kernels are kept in the work folder.
    def options = config.process.containerOptions ?: ''
    def mounts = isDocker || workflow.containerEngine in ['apptainer', 'singularity']
    if (mounts && workflow.workDir.scheme == 'file' && options instanceof CharSequence) {
        def cache = workflow.workDir.resolve('cache')
        cache.mkdirs()
        put(config, 'process.containerOptions', "${options} ${isDocker ? '-v' : '-B'} '${cache}:/cache'".trim())
    }
}

def fitToBatch(config, chosen) {
    put(config, 'aws.region', chosen.aws_region)
    put(config, 'aws.batch.cliPath', chosen.aws_cli_path)
    def attempts = [chosen.aws_spot_attempts, config.navigate('aws.batch.maxSpotAttempts'), 3].find { n -> n != null }
    put(config, 'aws.batch.maxSpotAttempts', attempts.toString().toInteger())
    if (!config.aws.batch.cliPath && !config.navigate('fusion.enabled')) {
        error('On AWS Batch, tasks copy their files with the AWS CLI, and the image has none. Give its path on the instances with --aws_cli_path, or enable Fusion.')
    }
    // Compiled kernels stay on the instance, for its next task. Fargate has no instance.
    def volumes = [config.aws.batch.volumes ?: []].flatten().collectMany { text -> text.toString().tokenize(',') }
    if (config.aws.batch.platformType != 'fargate' && !volumes.any { volume -> volume.contains(':/cache') }) {
        put(config, 'aws.batch.volumes', volumes + ['/var/cache/regunits:/cache'])
    }
}

// Set a key such as 'aws.region', unless the value is null.
def put(config, key, value) {
    if (value != null) {
        def words = key.tokenize('.')
        def scope = words.init().inject(config) { outer, word -> outer.get(word, [:]) }
        scope[words.last()] = value instanceof CharSequence ? value.toString() : value
    }
}
