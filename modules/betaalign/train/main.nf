process BETAALIGN_TRAIN {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign-train')}"

    input:
    tuple val(meta), path(alignments, stageAs: 'shards/?')
    tuple val(meta2), path(model, stageAs: 'input/start.safetensors')

    output:
    tuple val(meta), path('*.safetensors'), emit: model
    tuple val(meta), path('*.log.tsv'), emit: log
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir alignments
    for shard in shards/*; do
        cp -RL "\$shard/." alignments
    done

    betaalign train \\
        --alignments alignments \\
        --from ${model ?: 'shipped'} \\
        -o ${prefix}.safetensors \\
        --threads ${task.cpus} \\
        --device ${task.ext.use_gpu ? 'cuda' : 'cpu'} \\
        ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    touch ${prefix}.safetensors ${prefix}.safetensors.log.tsv

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
