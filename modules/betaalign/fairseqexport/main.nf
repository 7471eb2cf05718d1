process BETAALIGN_FAIRSEQEXPORT {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"
    container 'localhost/betaalign:0.1.0'

    input:
    tuple val(meta), path(scenario, stageAs: 'input/scenario.toml'), val(count), val(options)

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}", glob: false), emit: data
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def words = options.collect { word -> quoted(word) }.join(' ')
    """
    betaalign fairseq export --scenario ${scenario} --count ${quoted(count)} -o ${prefix} ${words} ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir ${prefix}
    touch ${prefix}/export.json

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
