include { BETAALIGN_FAIRSEQ as BETAALIGN_FAIRSEQEXPORT ; BETAALIGN_FAIRSEQ as BETAALIGN_FAIRSEQIMPORT } from '../modules/betaalign/fairseq/main'
include { BETAALIGN_FAIRSEQALIGN } from '../modules/betaalign/fairseqalign/main'
include { BETAALIGN_FAIRSEQTRAIN } from '../modules/betaalign/fairseqtrain/main'
include { BETAALIGN_SCORE } from '../modules/betaalign/score/main'
include { BETAALIGN_SIMULATE } from '../modules/betaalign/simulate/main'

// From a chain of scenarios to the paper's transformer, its score on the last of them, and its alignments.
workflow TRAIN_TRANSFORMER {
    take:
    scenarios // TOML files, in the order of learning
    families // channel of [meta, folder]; the id 'test' is taken
    options

    main:
    def words = ['--count', options.train_families, '--source', options.source, '--target', options.target, '--seed', options.seed]
    def segments = options.segment_size ? ['--segment-size', options.segment_size] : []
    BETAALIGN_FAIRSEQEXPORT(
        channel.fromList(scenarios.withIndex()).map { scenario, place ->
            [[id: "dataset${place + 1}", place: place], scenario, 'export', words + segments]
        }
    )
    BETAALIGN_FAIRSEQTRAIN(
        BETAALIGN_FAIRSEQEXPORT.out.result
            .toSortedList { a, b -> a[0].place <=> b[0].place }
            .filter { finished -> finished.size() == scenarios.size() }
            .map { finished ->
                def settings = ['--seed', options.seed] + options.fairseq_args.toString().tokenize()
                [[id: 'model'], finished.collect { dataset -> dataset[1] }, options.updates, options.preset, settings]
            }
    )
    BETAALIGN_FAIRSEQIMPORT(BETAALIGN_FAIRSEQTRAIN.out.checkpoint.map { _meta, folder -> [[id: 'model.safetensors'], folder, 'import', []] })

    // Simulated families are numbered, and the test takes those after the exported ones.
    BETAALIGN_SIMULATE(channel.of([[id: 'test'], scenarios.last(), options.train_families, options.test_families]))
    BETAALIGN_FAIRSEQALIGN(
        BETAALIGN_SIMULATE.out.sequences
            .mix(families)
            .combine(BETAALIGN_FAIRSEQIMPORT.out.result)
            .map { meta, folder, _model_meta, weights -> [meta, folder, weights, options.decoding] }
    )
    // Free decoding may leave nothing to score.
    BETAALIGN_SCORE(
        BETAALIGN_FAIRSEQALIGN.out.alignments.filter { _meta, folder -> folder.list() }.join(BETAALIGN_SIMULATE.out.references)
    )

    checkpoint = BETAALIGN_FAIRSEQTRAIN.out.checkpoint
    model = BETAALIGN_FAIRSEQIMPORT.out.result
    alignments = BETAALIGN_FAIRSEQALIGN.out.alignments
    messages = BETAALIGN_FAIRSEQALIGN.out.messages
    summaries = BETAALIGN_FAIRSEQALIGN.out.summary
    scores = BETAALIGN_SCORE.out.scores
    versions = BETAALIGN_FAIRSEQEXPORT.out.versions.mix(BETAALIGN_FAIRSEQTRAIN.out.versions, BETAALIGN_FAIRSEQIMPORT.out.versions, BETAALIGN_SIMULATE.out.versions, BETAALIGN_FAIRSEQALIGN.out.versions, BETAALIGN_SCORE.out.versions)

    emit:
    checkpoint
    model
    alignments
    messages
    summaries
    scores
    versions
}
