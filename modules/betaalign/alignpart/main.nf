process BETAALIGN_ALIGNPART {
    tag "${meta.id} ${number}"
    label 'process_low'

    conda "${moduleDir}/${task.ext.esm ? '../download/' : ''}environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.ext.esm ? 'betaalign-train' : 'betaalign')}"

    input:
    tuple val(meta), path(job, stageAs: 'job?', arity: '1..2'), val(number)

    output:
    tuple val(meta), path('aligned/part-*'), emit: aligned
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def esm = task.ext.esm ? "--esm-dir ${job[1]} --device ${task.ext.use_gpu ? 'cuda' : 'cpu'}" : ''
    """
    HF_HUB_OFFLINE=1 sh ${job[0]}/plan/align ${number} aligned --threads ${task.cpus} ${esm} ${args}

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    """
    mkdir aligned
    touch aligned/part-${number}.aln aligned/part-${number}.tsv

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}
