process BETAALIGN_FAIRSEQ {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign-train')}"

    input:
    tuple val(meta), path(source, stageAs: 'input/*'), val(action), val(options)

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}", glob: false), emit: result
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def given = action == 'import' ? ["${source}/checkpoint.pt"] : ['--scenario', source]
    def words = ([action] + given + options).collect { word -> quoted(word) }.join(' ')
    """
    betaalign fairseq ${words} -o ${prefix} ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    ${action == 'import' ? 'touch' : 'mkdir'} ${prefix}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
