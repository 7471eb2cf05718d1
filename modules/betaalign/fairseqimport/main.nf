process BETAALIGN_FAIRSEQIMPORT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container 'localhost/betaalign-train:0.1.0'

    input:
    tuple val(meta), path(checkpoint, stageAs: 'input/checkpoint')

    output:
    tuple val(meta), path('*.safetensors'), emit: model
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    betaalign fairseq import ${checkpoint}/checkpoint.pt -o ${prefix}.safetensors ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    touch ${prefix}.safetensors

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
