// Someone else's pipeline, written for nf-core's FAMSA and MAFFT modules. Only the includes differ.
include { BETAALIGN_ALIGN as FAMSA_ALIGN } from '../../../modules/betaalign/align/main'
include { BETAALIGN_MAFFT as MAFFT_ALIGN } from '../../../modules/betaalign/mafft/main'
include { BETAALIGN_ADD } from '../../../modules/betaalign/add/main'
include { BETAALIGN_MERGE } from '../../../modules/betaalign/merge/main'
include { BETAALIGN_REFINE } from '../../../modules/betaalign/refine/main'

workflow {
    def ch_families = channel.of(
        [[id: 'plain'], file(params.fasta), [], false],
        [[id: '-it\'s "$HOME" `id`'], file(params.fasta), [], true],
        [[id: 'all align'], file(params.fasta), [], 'false'],
        [[id: 'unfit'], file(params.fasta), file('guide.nwk'), false],
    ).multiMap { meta, fasta, tree, compress ->
        fasta: [meta, fasta]
        tree: [meta, tree]
        compress: compress
    }
    FAMSA_ALIGN(ch_families.fasta, ch_families.tree, ch_families.compress)

    def none = [[:], []]
    def ch_calls = channel.of([[id: 'plain'], file(params.fasta), [], false], [[id: 'it\'s $kept'], file('first/half.fa'), file('new ones.fa.gz'), true])
        .multiMap { meta, fasta, fragments, compress ->
            fasta: [meta, fasta]
            fragments: [meta, fragments]
            compress: compress
        }
    MAFFT_ALIGN(ch_calls.fasta, none, ch_calls.fragments, none, none, none, ch_calls.compress)

    // The two alignments have one name.
    def halves = [file('first/half.fa'), file('second/half.fa')]
    BETAALIGN_ADD([[id: 'all add'], halves[1]], [[:], halves[0]], false)
    BETAALIGN_MERGE([[id: 'all merge'], halves], false)
    BETAALIGN_REFINE([[id: 'all refine'], halves[0]], false)

    channel.empty()
        .mix(FAMSA_ALIGN.out, MAFFT_ALIGN.out.fas, BETAALIGN_ADD.out, BETAALIGN_MERGE.out, BETAALIGN_REFINE.out)
        .filter { output -> output instanceof List && output[0] instanceof Map }
        .subscribe { _meta, result -> result.copyTo("${params.outdir}/${result.name}") }
    FAMSA_ALIGN.out.versions.first().collectFile(storeDir: params.outdir)
    // Before 25.04, the topic itself can be read only under a preview flag.
    def ch_topic = params.topic.toString() == 'true' ? channel.topic('versions') : FAMSA_ALIGN.out.versions_betaalign
    ch_topic.first { version -> version[0] == 'FAMSA_ALIGN' }.subscribe { version -> file("${params.outdir}/topic.txt").text = version.join(' ') }
}
