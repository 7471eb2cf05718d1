process BETAALIGN_JOIN {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/${task.ext.esm ? '../download/' : ''}environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.ext.esm ? 'betaalign-train' : 'betaalign')}"

    input:
    tuple val(meta), path(job, stageAs: 'job?', arity: '1..2'), path(aligned, stageAs: 'aligned/*')
    val compress

    output:
    tuple val(meta), path('*.aln{.gz,}'), emit: alignment, optional: true
    tuple val(meta), path('*.confidence.tsv'), emit: confidence, optional: true
    path 'versions.yml', emit: versions
    tuple val(meta), path('*.html'), emit: report, optional: true
    tuple val(meta), path('*.columns.tsv'), emit: columns, optional: true
    tuple val(meta), path('messages.txt'), emit: messages
    tuple val(meta), path('*.scores.tsv'), emit: scores, optional: true
    tuple val(meta), path('*.residues.tsv'), emit: residues, optional: true
    tuple val(meta), path('summary.tsv'), emit: summary
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def esm = task.ext.esm ? "--esm-dir ${job[1]} --device ${task.ext.use_gpu ? 'cuda' : 'cpu'}" : ''
    def prefix = quoted("./${task.ext.prefix ?: meta.output_name ?: meta.id}")
    def extension = compress && compress != 'false' ? 'aln.gz' : 'aln'
    def excuse = task.ext.allow_bad_input ? "grep -asqF \$'\\tfailed\\t' summary.tsv" : 'false'
    """
    status=0
    HF_HUB_OFFLINE=1 betaalign join ${job[0]} aligned \\
        -o ${prefix}.${extension} \\
        --confidence ${prefix}.confidence.tsv \\
        --summary summary.tsv \\
        --threads ${task.cpus} \\
        ${task.ext.residue_confidence ? "--residue-confidence ${prefix}.residues.tsv" : ''} \\
        ${task.ext.report ? "--report ${prefix}.html" : ''} \\
        ${task.ext.scores ? "--scores ${prefix}.scores.tsv" : ''} \\
        ${args.contains('--min-confidence') ? "--column-map ${prefix}.columns.tsv" : ''} \\
        ${esm} ${args} 2> messages.txt || status=\$?
    cat messages.txt >&2
    [ \$status = 0 ] || ${excuse} || exit \$status

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def prefix = quoted("./${task.ext.prefix ?: meta.output_name ?: meta.id}")
    def create = compress && compress != 'false' ? "gzip < /dev/null > ${prefix}.aln.gz" : "touch ${prefix}.aln"
    """
    ${create}
    touch ${prefix}.confidence.tsv messages.txt summary.tsv
    ${task.ext.residue_confidence ? "touch ${prefix}.residues.tsv" : ''}
    ${task.ext.report ? "touch ${prefix}.html" : ''}
    ${task.ext.scores ? "touch ${prefix}.scores.tsv" : ''}
    ${args.contains('--min-confidence') ? "touch ${prefix}.columns.tsv" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
