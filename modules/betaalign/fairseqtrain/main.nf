process BETAALIGN_FAIRSEQTRAIN {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign-fairseq')}"

    input:
    tuple val(meta), path(data, stageAs: 'data/*', arity: '1..*'), val(updates), val(preset), val(options)

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}", glob: false), emit: checkpoint
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('fairseq'), eval("sed -n 's/^ *fairseq: //p' versions.yml"), topic: versions, emit: versions_fairseq

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def stages = data.collect { folder -> quoted("${folder}:${updates}") }.join(' ')
    def words = options.collect { word -> quoted(word) }.join(' ')
    """
    OMP_NUM_THREADS=${task.cpus} betaalign-fairseq-train \\
        --preset ${quoted(preset)} \\
        --workers ${task.cpus} \\
        -o ${prefix} \\
        ${stages} \\
        -- --log-file train.log ${task.ext.use_gpu ? '' : '--cpu'} ${words} ${args}
    rm -r ${prefix}/stage-*
    mv train.log ${prefix}

    printf '"%s":\\n    fairseq: %s\\n' '${task.process}' "\$(betaalign-fairseq-train --version)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir ${prefix}
    touch ${prefix}/checkpoint.pt

    printf '"%s":\\n    fairseq: %s\\n' '${task.process}' "\$(betaalign-fairseq-train --version)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
