// Someone else's pipeline, written for nf-core's FAMSA module. Only the include differs.
include { BETAALIGN_ALIGN as FAMSA_ALIGN } from '../../../modules/betaalign/align/main'

workflow {
    def ch_families = channel.of(
        [[id: 'plain'], file(params.fasta), [], false],
        [[id: '-it\'s "$HOME" `id`'], file(params.fasta), [], true],
        [[id: 'renamed'], file(params.fasta), [], 'false'],
        [[id: 'unfit'], file(params.fasta), file('guide.nwk'), false],
    ).multiMap { meta, fasta, tree, compress ->
        fasta: [meta, fasta]
        tree: [meta, tree]
        compress: compress
    }
    FAMSA_ALIGN(ch_families.fasta, ch_families.tree, ch_families.compress)

    FAMSA_ALIGN.out.alignment
        .mix(FAMSA_ALIGN.out.report, FAMSA_ALIGN.out.columns, FAMSA_ALIGN.out.reversed, FAMSA_ALIGN.out.scores)
        .subscribe { _meta, result -> result.copyTo("${params.outdir}/${result.name}") }
    FAMSA_ALIGN.out.versions.first().collectFile(storeDir: params.outdir)
    // Before 25.04, the topic itself can be read only under a preview flag.
    def ch_topic = params.topic.toString() == 'true' ? channel.topic('versions') : FAMSA_ALIGN.out.versions_betaalign
    ch_topic.first().subscribe { version -> file("${params.outdir}/topic.txt").text = version.join(' ') }
}
