process BETAALIGN_SIMULATE {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign')}"

    input:
    tuple val(meta), path(scenario, stageAs: 'input/scenario.toml'), val(start), val(count)

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}/in", glob: false), emit: sequences
    tuple val(meta), path("${task.ext.prefix ?: meta.id}/ref", glob: false), emit: references
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    betaalign simulate \\
        --scenario ${scenario} \\
        --start ${quoted(start)} \\
        --count ${quoted(count)} \\
        -o ${prefix} \\
        ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir -p ${prefix}/in ${prefix}/ref
    touch ${prefix}/in/${quoted(start)}.fa ${prefix}/ref/${quoted(start)}.fa

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
