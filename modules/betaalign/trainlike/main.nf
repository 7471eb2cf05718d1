process BETAALIGN_TRAINLIKE {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign-train')}"

    input:
    tuple val(meta), path(families, stageAs: 'families')
    tuple val(meta2), path(model, stageAs: 'input/start.safetensors')

    output:
    tuple val(meta), path('*.safetensors'), emit: model
    tuple val(meta), path('*.log.tsv'), emit: log
    tuple val(meta), path('*.scenario.toml'), emit: scenario
    tuple val(meta), path('messages.txt'), emit: messages
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    status=0
    betaalign train \\
        --like families \\
        ${model ? "--from ${model}" : ''} \\
        -o ${prefix}.safetensors \\
        --threads ${task.cpus} \\
        --device ${task.ext.use_gpu ? 'cuda' : 'cpu'} \\
        ${args} 2> messages.txt || status=\$?
    cat messages.txt >&2
    [ \$status = 0 ] || exit \$status

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    touch ${prefix}.safetensors ${prefix}.safetensors.log.tsv ${prefix}.safetensors.scenario.toml messages.txt

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
