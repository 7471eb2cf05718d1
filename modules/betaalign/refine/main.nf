process BETAALIGN_REFINE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/${task.ext.esm ? '../download/' : ''}environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.ext.esm ? 'betaalign-train' : 'betaalign')}"

    input:
    tuple val(meta), path(alignment, stageAs: 'input/*')
    val compress

    output:
    tuple val(meta), path('*.aln{.gz,}'), emit: alignment
    tuple val(meta), path('*.confidence.tsv'), emit: confidence
    path 'versions.yml', emit: versions
    tuple val(meta), path('*.html'), emit: report, optional: true
    tuple val(meta), path('*.columns.tsv'), emit: columns, optional: true
    tuple val(meta), path('*.scores.tsv'), emit: scores, optional: true
    tuple val(meta), path('*.residues.tsv'), emit: residues, optional: true
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def extension = compress && compress != 'false' ? 'aln.gz' : 'aln'
    """
    betaalign refine ${quoted(alignment)} \\
        -o ${prefix}.${extension} \\
        --confidence ${prefix}.confidence.tsv \\
        --threads ${task.cpus} \\
        ${task.ext.residue_confidence ? "--residue-confidence ${prefix}.residues.tsv" : ''} \\
        ${task.ext.report ? "--report ${prefix}.html" : ''} \\
        ${task.ext.scores ? "--scores ${prefix}.scores.tsv" : ''} \\
        ${args.contains('--min-confidence') ? "--column-map ${prefix}.columns.tsv" : ''} \\
        ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def create = compress && compress != 'false' ? "gzip < /dev/null > ${prefix}.aln.gz" : "touch ${prefix}.aln"
    """
    ${create}
    touch ${prefix}.confidence.tsv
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
