process BETAALIGN_MAFFT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', 'betaalign')}"

    input:
    tuple val(meta), path(fasta, stageAs: 'input/*')
    tuple val(meta2), path(add, stageAs: 'add/*')
    tuple val(meta3), path(addfragments, stageAs: 'addfragments/*')
    tuple val(meta4), path(addfull, stageAs: 'addfull/*')
    tuple val(meta5), path(addprofile, stageAs: 'addprofile/*')
    tuple val(meta6), path(addlong, stageAs: 'addlong/*')
    val compress

    output:
    tuple val(meta), path('*.fas{.gz,}'), emit: fas
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    def additions = [add: add, addfragments: addfragments, addfull: addfull, addprofile: addprofile, addlong: addlong]
        .findAll { _flag, source -> source }
        .collect { flag, source -> "--${flag} ${quoted(source)}" }
    """
    betaalign-mafft --thread ${task.cpus} ${additions.join(' ')} ${args} ${quoted(fasta)} > ${prefix}.fas
    ${compress && compress != 'false' ? "gzip -n ${prefix}.fas" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    touch ${prefix}.fas
    ${compress && compress != 'false' ? "gzip -n ${prefix}.fas" : ''}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
