process BETAALIGN_ALIGNBATCH {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/${task.ext.esm ? '../download/' : ''}environment.yml"
    container "${(task.ext.image ?: 'betaalign.invalid/{name}:0.3.0').replace('{name}', task.ext.esm ? 'betaalign-train' : 'betaalign')}"

    input:
    tuple val(meta), path(families, stageAs: 'families'), path(model, stageAs: 'model/*', arity: '0..2')

    output:
    tuple val(meta), path("${task.ext.prefix ?: meta.id}.results", glob: false), emit: results
    path 'versions.yml', emit: versions
    tuple val("${task.process}"), val('betaalign'), eval("sed -n 's/^ *betaalign: //p' versions.yml"), topic: versions, emit: versions_betaalign

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def named = model.size() > (task.ext.esm ? 1 : 0) ? quoted(model[0]) : task.ext.esm ? 'protein-esm' : ''
    def esm = task.ext.esm ? "--esm-dir ${quoted(model[model.size() - 1])} --device ${task.ext.use_gpu ? 'cuda' : 'cpu'}" : ''
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir -p results/alignments results/confidence
    status=0
    HF_HUB_OFFLINE=1 betaalign ${task.ext.command ?: 'align'} families \\
        -o results/alignments \\
        --summary results/summary.tsv \\
        --threads ${task.cpus} \\
        --confidence results/confidence \\
        --scores results/scores \\
        ${task.ext.command == 'add' ? '--reference families/add/reference --insertions results/insertions' : ''} \\
        ${task.ext.residue_confidence ? '--residue-confidence results/residues' : ''} \\
        ${task.ext.report ? '--report results/reports' : ''} \\
        ${args.contains('--min-confidence') ? '--column-map results/columns' : ''} \\
        ${args.contains('--adjust-direction') ? '--reversed-out results/reversed' : ''} \\
        \$(test ! -d families/trees || echo --tree families/trees) \\
        ${named ? "--model ${named}" : ''} ${esm} \\
        ${args} 2> results/messages.txt || status=\$?
    cat results/messages.txt >&2

    # Bad families are a result of the task. Any other fault fails it.
    if [ \$status != 0 ]; then
        [ \$status = 1 ] && grep -asqF \$'\\tfailed\\t' results/summary.tsv || exit \$status
    fi
    rm -f results/alignments/.betaalign.journal  # Nextflow resumes by itself
    mv results ${prefix}.results

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """

    stub:
    def args = "${task.ext.more_args ?: ''} ${task.ext.args ?: ''}"
    def prefix = quoted("./${task.ext.prefix ?: meta.id}")
    """
    mkdir -p results/{alignments,confidence,scores,reports,columns,reversed,residues,insertions}
    touch results/messages.txt results/summary.tsv
    for family in families/*; do
        [ -f "\$family" ] || continue
        name=\${family##*/}
        touch "results/alignments/\${name%.*}.aln" "results/confidence/\${name%.*}.tsv" "results/scores/\${name%.*}.scores.tsv"
        ${task.ext.command == 'add' ? 'touch "results/insertions/${name%.*}.insertions.tsv"' : ''}
        ${task.ext.residue_confidence ? 'touch "results/residues/${name%.*}.residues.tsv"' : ''}
        ${task.ext.report ? 'touch "results/reports/${name%.*}.html"' : ''}
        ${args.contains('--min-confidence') ? 'touch "results/columns/${name%.*}.columns.tsv"' : ''}
        ${args.contains('--adjust-direction') ? 'touch "results/reversed/${name%.*}.reversed.txt"' : ''}
    done
    mv results ${prefix}.results

    printf '"%s":\\n    betaalign: %s\\n' '${task.process}' "\$(betaalign --version | cut -d ' ' -f 2)" > versions.yml
    """
}

def quoted(text) {
    "'" + text.toString().replace("'", "'\\''") + "'"
}
