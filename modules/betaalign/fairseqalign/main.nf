process BETAALIGN_FAIRSEQALIGN {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign-train')}"

    input:
    tuple val(meta), path(families, stageAs: 'input/families'), path(model, stageAs: 'input/model.safetensors'), val(decoding)

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}", glob: false), emit: alignments
    tuple val(meta), path('*.messages.txt'), emit: messages
    path 'versions.yml', emit: versions
    tuple val(meta), path('*.summary.tsv'), emit: summary
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    status=0
    betaalign align ${families} \\
        -o ${prefix} \\
        --summary ${prefix}.summary.tsv \\
        --model ${model} \\
        --decoding ${quoted(decoding)} \\
        --threads ${task.cpus} \\
        --device ${task.ext.use_gpu ? 'cuda' : 'cpu'} \\
        ${args} 2> ${prefix}.messages.txt || status=\$?
    cat ${prefix}.messages.txt >&2
    rm -f ${prefix}/.betaalign.journal  # Nextflow resumes by itself

    # Families without an alignment are a result of the task. Any other fault fails it.
    [ \$status = 0 ] || { [ \$status = 1 ] && grep -asqF \$'\\tfailed\\t' ${prefix}.summary.tsv; } || exit \$status

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir ${prefix}
    touch ${prefix}.messages.txt ${prefix}.summary.tsv

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
