#!/usr/bin/env bash
# Fetch, from Maven Central into the folder $1, what the tests need of Nextflow:
#   bin/nextflow          the oldest supported engine
#   bin/nextflow-strict   a later one, with the strict parser that is the default from 26.04
#   parser/               that parser alone
set -euo pipefail
mkdir -p "$1/bin"
cd "$1"

dependency() { # artifact, version, artifacts to leave out
    echo "<dependency><groupId>io.nextflow</groupId><artifactId>$1</artifactId><version>$2</version><exclusions>"
    for artifact in "${@:3}"; do
        echo "<exclusion><groupId>*</groupId><artifactId>$artifact</artifactId></exclusion>"
    done
    echo "</exclusions></dependency>"
}

fetch() { # folder, dependencies
    cat > pom.xml <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>regunits</groupId><artifactId>tests</artifactId><version>0</version>
  <dependencies>$2</dependencies>
</project>
POM
    mvn --batch-mode --quiet dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$1"
    rm pom.xml
}

# Most of a small run is the start of Java, so the launcher is set for short runs, and keeps the
# classes that a first run has loaded in an archive.
launcher() { # name, folder, parser
    cat > "bin/$1" <<LAUNCHER
#!/usr/bin/env bash
export NXF_DISABLE_CHECK_LATEST=true NXF_SYNTAX_PARSER=$3 NXF_CLI="nextflow \$*"
engine=\$(dirname "\$(dirname "\$(readlink -f "\$0")")")/$2
LAUNCHER
    cat >> "bin/$1" <<'LAUNCHER'
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m -XX:-UsePerfData -XX:MetaspaceSize=256m \
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Dgroovy.antlr4.cache.threshold=100000 \
    "-XX:${ARCHIVE:-SharedArchiveFile}=$engine.jsa" -Xlog:disable -Dfile.encoding=UTF-8 ${NXF_OPTS:-} \
    --add-opens=java.base/java.{lang,io,nio,net,util,util.regex,nio.file.spi}=ALL-UNNAMED \
    --add-opens=java.base/java.util.concurrent.{locks,atomic}=ALL-UNNAMED \
    --add-opens=java.base/sun.{nio.{ch,fs},net.www.protocol.{http,https,ftp,file}}=ALL-UNNAMED \
    --add-opens=java.base/jdk.internal.{misc,vm}=ALL-UNNAMED \
    -cp "$engine/*" nextflow.cli.Launcher "$@"
LAUNCHER
    chmod +x "bin/$1"
    local trial
    trial=$(mktemp -d)
    cat > "$trial/main.nf" <<'SCRIPT'
process TOUCH {
    input:
    val name

    output:
    tuple val(name), path('out')

    script:
    "touch out"
}

workflow {
    TOUCH(channel.of('a')).combine(channel.of(['a', 1]), by: 0).groupTuple().flatMap { item -> item }.toList()
}
SCRIPT
    echo "process.cpus = { 1 }" > "$trial/nextflow.config"
    (launcher=$PWD/bin/$1 && cd "$trial" && ARCHIVE=ArchiveClassesAtExit "$launcher" run main.nf > /dev/null)
    rm -r "$trial"
}

parser=$(dependency nf-lang 25.04.0)
fetch engine "$(dependency nextflow 24.10.0)"
fetch strict "$(dependency nextflow 25.04.4 lib-trace nf-lang) $parser" # those two are not published
fetch parser "$parser"
cp engine/groovy-json-*.jar parser # it checks that the classes in a script exist
launcher nextflow engine v1
launcher nextflow-strict strict v2
