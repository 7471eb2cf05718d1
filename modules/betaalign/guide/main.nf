process BETAALIGN_GUIDE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    // Only fitting needs torch. Under `nextflow inspect` a task has no index, and no inputs to read.
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.index && model ? 'betaalign' : 'betaalign-train')}"

    input:
    tuple val(meta), path(fasta, stageAs: 'input/*'), path(reference, stageAs: 'input/reference/*'), path(model, stageAs: 'given/model.safetensors')

    output:
    tuple val(meta), path('*.aln'), emit: alignment, optional: true
    tuple val(meta), path('*.confidence.tsv'), emit: confidence, optional: true
    tuple val(meta), path('*.scores.tsv'), emit: scores, optional: true
    tuple val(meta), path('*.safetensors'), emit: model, optional: true
    tuple val(meta), path('messages.txt'), emit: messages
    path 'versions.yml', emit: versions
    tuple val(meta), path('*.insertions.tsv'), emit: insertions, optional: true
    tuple val(meta), path('*.residues.tsv'), emit: residues, optional: true
    tuple val(meta), path('*.html'), emit: report, optional: true
    tuple val(meta), path('*.columns.tsv'), emit: columns, optional: true
    tuple val(meta), path('summary.tsv'), emit: summary, optional: true
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def source = quoted(meta.report_name ? "named/${meta.report_name}.fa" : fasta)
    def outputs = outputFiles(task.ext, prefix).collect { flag, name -> "${flag} ${name}" }.join(' ')
    // Fitting alone writes no summary.
    def excuse = !task.ext.allow_bad_input ? 'false' : fasta ? "grep -asqF \$'\\tfailed\\t' summary.tsv" : '[ $status = 1 ]'
    """
    ${meta.report_name ? "mkdir named && ln -s ../${quoted(fasta)} ${source}" : ''}
    status=0
    betaalign guide \\
        ${fasta ? "${source} ${outputs} ${task.ext.more_args ?: ''}" : ''} \\
        ${reference ? "--reference ${quoted(reference)} --save-model ${prefix}.safetensors" : ''} \\
        ${model ? "--model ${model}" : ''} \\
        --threads ${task.cpus} \\
        ${args} 2> messages.txt || status=\$?
    cat messages.txt >&2
    [ \$status = 0 ] || ${excuse} || exit \$status

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    touch messages.txt ${fasta ? outputFiles(task.ext, prefix).values().join(' ') : ''} ${reference ? "${prefix}.safetensors" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

// What adding sequences writes, by flag.
def outputFiles(ext, prefix) {
    [
        '-o': "${prefix}.aln",
        '--confidence': "${prefix}.confidence.tsv",
        '--scores': "${prefix}.scores.tsv",
        '--insertions': "${prefix}.insertions.tsv",
        '--summary': 'summary.tsv',
        '--residue-confidence': ext.residue_confidence ? "${prefix}.residues.tsv" : null,
        '--report': ext.report ? "${prefix}.html" : null,
        '--column-map': "${ext.more_args} ${ext.args}".contains('--min-confidence') ? "${prefix}.columns.tsv" : null,
    ].findAll { _flag, name -> name }
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
