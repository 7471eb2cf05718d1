process BETAALIGN_SCORE {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign')}"

    input:
    tuple val(meta), path(test, stageAs: 'test/*'), path(reference, stageAs: 'reference/*')

    output:
    tuple val(meta), path('*.score.json'), emit: scores, optional: true
    path 'versions.yml', emit: versions
    tuple val(meta), path('messages.txt'), emit: messages
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def excuse = task.ext.allow_bad_input ? '[ $status = 1 ]' : 'false'
    """
    status=0
    betaalign score ${quoted(test)} ${quoted(reference)} --json ${args} > score 2> messages.txt || status=\$?
    cat messages.txt >&2

    if [ \$status = 0 ]; then
        mv score ${prefix}.score.json
    else
        ${excuse} || exit \$status
    fi

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    echo '{}' > ${prefix}.score.json
    touch messages.txt

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
