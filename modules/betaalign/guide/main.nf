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
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    // An error names the file at fault, and a model lies outside input/.
    def excuse = task.ext.allow_bad_input ? '{ [ $status = 1 ] && grep -aqF " input/" messages.txt; }' : 'false'
    """
    status=0
    betaalign guide \\
        ${fasta ? "${quoted(fasta)} -o ${prefix}.aln --confidence ${prefix}.confidence.tsv --scores ${prefix}.scores.tsv" : ''} \\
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
    touch messages.txt ${fasta ? "${prefix}.aln ${prefix}.confidence.tsv ${prefix}.scores.tsv" : ''} ${reference ? "${prefix}.safetensors" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
