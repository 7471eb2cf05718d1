process BETAALIGN_SPLIT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/${task.ext.esm ? '../download/' : ''}environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.ext.esm ? 'betaalign-train' : 'betaalign')}"

    input:
    tuple val(meta), path(fasta, stageAs: 'input/*'), path(tree, stageAs: 'input/tree/*'), path(model, stageAs: 'model/*', arity: '0..2')

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}.job", glob: false), emit: job, optional: true
    tuple val(meta), path('messages.txt'), emit: messages
    path 'versions.yml', emit: versions
    tuple val(meta), path('*.reversed.txt'), emit: reversed, optional: true
    tuple val(meta), path('summary.tsv'), emit: summary
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def named = model.size() > (task.ext.esm ? 1 : 0) ? quoted(model[0]) : task.ext.esm ? 'protein-esm' : ''
    def esm = task.ext.esm ? "--esm-dir ${quoted(model[model.size() - 1])} --device ${task.ext.use_gpu ? 'cuda' : 'cpu'}" : ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def excuse = task.ext.allow_bad_input ? "grep -asqF \$'\\tfailed\\t' summary.tsv" : 'false'
    """
    status=0
    HF_HUB_OFFLINE=1 betaalign split ${quoted(fasta)} \\
        -o job \\
        --summary summary.tsv \\
        --threads ${task.cpus} \\
        ${args.contains('--adjust-direction') ? "--reversed-out ${prefix}.reversed.txt" : ''} \\
        ${tree ? "--tree ${quoted(tree)}" : ''} \\
        ${named ? "--model ${named}" : ''} ${esm} \\
        ${args} 2> messages.txt || status=\$?
    cat messages.txt >&2

    if [ \$status = 0 ]; then
        mv job ${prefix}.job
    else
        ${excuse} || exit \$status
    fi

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir -p ${prefix}.job/plan
    touch ${prefix}.job/part-1.fa ${prefix}.job/part-2.fa messages.txt summary.tsv
    ${args.contains('--adjust-direction') ? "touch ${prefix}.reversed.txt" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
